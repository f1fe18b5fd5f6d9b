"""Makes the one .deb of a finished build."""

import os
import re
import shutil
from pathlib import Path
from typing import Any, Dict, List

from . import binaries, commands, files, layout
from .errors import JetforgeError


def fill(stage: Path, tree: Path, recipe: Dict[str, Any]) -> None:
    """Add to what the recipe's steps have installed in `stage`."""

    def place(path: str) -> Path:
        target = stage / path.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    for item in recipe["install"]:
        matches = sorted(tree.glob(item["from"]))
        if not matches:
            raise JetforgeError(f"The build made no {item['from']}.")
        for match in matches:
            target = place(f"{item['to']}/{match.name}")
            if match.is_dir():
                shutil.copytree(str(match), str(target), symlinks=True, copy_function=hard_link)
            else:
                hard_link(str(match), str(target))
    for item in recipe["files"]:
        place(item["path"]).write_bytes(item["content"].encode())
    for item in recipe["links"]:
        place(item["path"]).symlink_to(item["target"])


def hard_link(source: str, target: str) -> None:
    """The stage is on the tree's disk, so nothing need be written twice."""
    os.link(source, target, follow_symlinks=False)


def check_architectures(programs: List[Path], sm: int, cuda_home: str) -> List[int]:
    found = sorted(binaries.gpu_architectures(programs, cuda_home))
    if found != [sm]:
        held = ", ".join(f"sm_{number}" for number in found) or "no GPU code"
        raise JetforgeError(f"The build should hold code for sm_{sm} alone, but holds {held}.")
    return found


def dependencies(programs: List[Path], staged: List[Path]) -> List[str]:
    """The owners of the libraries that the package loads, without versions, so that L4T's are never pinned."""
    sonames = binaries.needed(programs) - {path.name for path in staged}
    places = binaries.resolved(programs, binaries.driver_environment())
    missing = sorted(soname for soname in sonames if places.get(soname, "the loader itself") is None)
    if missing:
        raise JetforgeError(f"The build needs {', '.join(missing)}, which the loader cannot find on the builder.")
    owners = binaries.owners(str(places[soname]) for soname in sonames if soname in places)
    return sorted(owner for owner in owners if not owner.startswith("nvidia-l4t-"))


def version_of(version: str, key: str) -> str:
    upstream = re.sub(r"[^A-Za-z0-9.+~]", ".", version)
    return f"{'' if upstream[:1].isdigit() else '0~'}{upstream}+{key[:16]}"


def make(stage: Path, package: Path, build: Dict[str, Any], recipe: Dict[str, Any], cuda_home: str) -> Dict[str, Any]:
    """Inspect and pack the stage. Return what the manifest says of it."""
    staged = sorted(Path(folder, name) for folder, _, names in os.walk(str(stage)) for name in names)
    regular = [path for path in staged if not path.is_symlink()]
    programs = binaries.elf_files(regular)
    sms = check_architectures(programs, build["platform"]["sm"], cuda_home) if recipe["kernels"] else []
    depends = sorted({*dependencies(programs, staged), *recipe["packages"], *map(layout.package_name, build["needs"])})
    size = sum(path.stat().st_size for path in regular)
    fields = {
        "Package": layout.package_name(build["name"]),
        "Version": version_of(build["version"], build["key"]),
        "Architecture": build["platform"]["arch"],
        "Maintainer": "jetforge.jetson",
        "Installed-Size": str(size // 1024 + 1),
        "Depends": ", ".join(depends),
        layout.KEY_FIELD: build["key"],
        "Description": build["summary"],
    }
    control = stage / "DEBIAN"
    control.mkdir()
    (control / "control").write_bytes("".join(f"{name}: {value}\n" for name, value in fields.items() if value).encode())
    (control / "triggers").write_bytes(b"activate-noawait ldconfig\n")
    # dpkg takes along any folder that it empties, and no package owns those of /usr/local.
    shared = sorted(f"/{path.relative_to(stage)}" for path in stage.glob("usr/local/*/"))
    if shared:
        files.write(control / "postrm", f"#!/bin/sh\nmkdir -p {' '.join(shared)}\n".encode(), 0o755)
    # Python may write its bytecode anew.
    sums = (f"{files.digest(path, 'md5')}  {path.relative_to(stage)}\n" for path in regular if path.suffix != ".pyc")
    (control / "md5sums").write_bytes(os.fsencode("".join(sums)))
    commands.run(["chmod", "-R", "u+w,go-w,a+rX,a-s", stage])
    with files.replacing(package) as scratch:
        # xz would take a Nano longer than some builds do, and Ubuntu 18.04's dpkg cannot write zstd.
        argv = ["dpkg-deb", "--root-owner-group", "-Zgzip", "-z1", "--build", str(stage), str(scratch)]
        commands.run(argv, env={"TMPDIR": str(stage.parent)})
    return {"depends": depends, "gpu_architectures": sms, "installed_size": size, "sha256": files.digest(package)}
