"""Sets a root up for a first boot with no screen. What then runs is module_utils/first_boot.py."""

import zipfile
from pathlib import Path
from typing import Any

from ...module_utils import files, first_boot
from ...module_utils.rootfs import Root
from .seal import entry

UNIT = Path(__file__).with_name("jetforge-first-boot.service")
UNITS = "/etc/systemd/system"
PROGRAM = "/usr/lib/jetforge/first-boot.pyz"
MAIN = "import sys\nfrom jetforge.first_boot import main\nsys.exit(main())\n"
WIZARDS = ("nv-oem-config.target", "nv-oobe.target")
# What first boot runs, and the packages that have it.
PROGRAMS = {"/sbin/sgdisk": "gdisk", "/sbin/resize2fs": "e2fsprogs"}
FOR_A_USER = {"/usr/sbin/sshd": "openssh-server", "/usr/bin/sudo": "sudo"}


def missing_packages(root: Root, has_user: bool) -> list[str]:
    needed = PROGRAMS | (FOR_A_USER if has_user else {})
    return [package for path, package in needed.items() if not (root.is_file(path) or root.is_file(f"/usr{path}"))]


def has_wizard(root: Root) -> bool:
    default = entry(root, f"{UNITS}/default.target")
    return default.is_symlink() and default.readlink().name in WIZARDS


def drop_wizard(root: Root) -> None:
    """Its target conflicts with multi-user.target, so sshd would never start."""
    if has_wizard(root):
        entry(root, f"{UNITS}/default.target").unlink()


def install(root: Root, settings: dict[str, Any]) -> None:
    with files.replacing(root.resolve(PROGRAM)) as scratch, zipfile.ZipFile(scratch, "w") as program:
        program.writestr("__main__.py", MAIN)
        program.writestr("jetforge/__init__.py", "")
        for source in sorted(Path(first_boot.__file__).parent.glob("[!_]*.py")):
            program.writestr(f"jetforge/{source.name}", source.read_bytes(), zipfile.ZIP_DEFLATED)
    files.write_json(root.resolve(first_boot.SETTINGS), settings)
    files.write(entry(root, f"{UNITS}/{UNIT.name}"), UNIT.read_bytes())
    link = entry(root, f"{UNITS}/multi-user.target.wants/{UNIT.name}")
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(f"{UNITS}/{UNIT.name}")
