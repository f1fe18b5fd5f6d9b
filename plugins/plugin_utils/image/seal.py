"""Takes out of a root all that belongs to one board, to the build, or to the machine that ran it."""

import fnmatch
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...module_utils import files, first_boot, layout, swap_boot, swap_file
from ...module_utils.errors import JetforgeError
from ...module_utils.procfs import unescape
from ...module_utils.rootfs import LIVE, Root
from . import account

IDENTITY = (
    "/etc/ssh/ssh_host_*", "/etc/udev/rules.d/70-persistent-net.rules", "/var/lib/dbus/machine-id",
    "/var/lib/systemd/random-seed", "/var/lib/systemd/credential.secret", "/var/lib/urandom/random-seed",
    "/var/lib/NetworkManager/*", "/var/lib/dhcp/*", "/var/lib/cloud/instance*", str(first_boot.MARKS),
)  # fmt: skip
RECORDS = (
    "/var/log/journal/*", "/var/crash/*", "/var/lib/systemd/coredump/*", "/tmp/*", "/var/tmp/*", "/run/*",
    "/etc/shadow-", "/etc/gshadow-", "/var/backups/*shadow.bak",
)  # fmt: skip
BUILD = (
    "/var/lib/apt/lists/*", "/var/cache/apt/*.bin", "/var/cache/apt/archives/*.deb",
    "/var/cache/apt/archives/partial/*", "/var/cache/debconf/*-old", "/var/lib/dpkg/*-old",
    "/usr/bin/qemu-aarch64-static", "/usr/local/bin/qemu-aarch64-static",
    str(layout.JOBS), f"{layout.STATE}/build", f"{layout.STATE}/*.lock",
)  # fmt: skip
IN_HOMES = (".*_history", ".history", ".lesshst", ".viminfo", ".wget-hsts", ".ansible/tmp", ".cache/pip", ".nv")
ROTATED_LOGS = ("*.gz", "*.xz", "*.old", "*.[0-9]")
USUAL_SWAP_FILES = ("/swapfile", "/swap.img", "/var/swap")
RESOLVED = "/etc/systemd/system/*.wants/systemd-resolved.service"
# Somebody may want these on every board, so they stay.
CREDENTIALS = ("/etc/NetworkManager/system-connections/*", "/etc/apt/auth.conf", "/etc/apt/auth.conf.d/*")
CREDENTIALS_IN_HOMES = (".ssh/id_*", ".netrc", ".git-credentials", ".docker/config.json", ".aws/credentials")


def matching(root: Root, pattern: str) -> list[str]:
    """A glob that matches hidden names too, and that no link leads out of the root."""
    found = [""]
    for part in filter(None, pattern.split("/")):
        found = [f"{folder}/{name}" for folder in found for name in fnmatch.filter(root.names(folder), part)]
    return [inner for inner in found if inner]


def entry(root: Root, inner: str) -> Path:
    """Where a name is, without following it if it is itself a link."""
    folder, _, name = inner.rpartition("/")
    return root.resolve(folder) / name


def delete(root: Root, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        for path in [entry(root, inner) for inner in matching(root, pattern)]:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def _in_homes(root: Root, names: Iterable[str]) -> list[str]:
    homes = {"/root", "/home/*", *(user.home for user in account.people(root))}
    return [f"{home}/{name}" for home in sorted(homes) for name in names]


def _empty_logs(root: Root) -> None:
    """A current log stays, empty: its daemon may not have the right to make it again."""
    for folder, _, names in os.walk(root.resolve("/var/log")):
        for path in (Path(folder, name) for name in names):
            if any(path.match(pattern) for pattern in ROTATED_LOGS):
                path.unlink()
            elif path.is_file() and not path.is_symlink():
                os.truncate(path, 0)


def _swap_entries(fstab: bytes) -> Iterator[str]:
    for fields in map(bytes.split, fstab.splitlines()):
        if fields[2:3] == [b"swap"] and fields[0].startswith(b"/"):
            yield unescape(fields[0])


def _delete_swap_files(root: Root) -> None:
    """They hold whatever was in a board's memory."""
    before = after = root.read_bytes(swap_boot.FSTAB) or b""
    for inner in {*USUAL_SWAP_FILES, *_swap_entries(before)}:
        try:
            if not swap_file.inspect(root.resolve(inner)):
                continue
        except JetforgeError:  # a device, or some other file
            continue
        swap_file.delete(root.resolve(inner))
        after = b"".join(line for line in after.splitlines(keepends=True) if inner not in _swap_entries(line))
    if after != before:
        files.write(root.resolve(swap_boot.FSTAB), after)


def _forget_dns(root: Root) -> None:
    """People, and the tools that make roots, copy in the resolv.conf of the machine they work on."""
    path = entry(root, "/etc/resolv.conf")
    if not path.is_symlink() and path.is_file() and path.read_bytes() == LIVE.read_bytes("/etc/resolv.conf"):
        if matching(root, RESOLVED):
            path.unlink()
            path.symlink_to("../run/systemd/resolve/stub-resolv.conf")
        else:
            files.write(path, b"")


def seal(root: Root, more: Iterable[str] = ()) -> None:
    delete(root, [*IDENTITY, *RECORDS, *BUILD, *_in_homes(root, IN_HOMES), *more])
    # Empty, not missing: systemd would take a missing one as the sign to enable every unit that a preset names.
    files.write(entry(root, "/etc/machine-id"), b"", 0o444)
    _empty_logs(root)
    _delete_swap_files(root)
    _forget_dns(root)


def credentials(root: Root) -> list[str]:
    patterns = [*CREDENTIALS, *_in_homes(root, CREDENTIALS_IN_HOMES)]
    return sorted({inner for pattern in patterns for inner in matching(root, pattern) if not inner.endswith(".pub")})
