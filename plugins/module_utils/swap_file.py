"""Recognises and writes swap files. A file gets its name only once it is whole."""

import mmap
import os
import stat
from pathlib import Path
from typing import Optional

from . import commands, files
from .errors import JetforgeError

MEBIBYTE = 1 << 20
SIGNATURE = b"SWAPSPACE2"  # ends the first page
PAGE_SIZES = (4096, 16384, 65536)


def locate(path: Path) -> Path:
    """Return the path with no links among its folders, which is how the kernel names it."""
    if not path.is_absolute() or not path.name:
        raise JetforgeError(f"'{path}' is not the absolute path of a file. Give one such as /swapfile.")
    return Path(os.path.realpath(str(path.parent))) / path.name


def scratch_of(path: Path) -> Path:
    """The name is fixed, so that the next run finds what a power cut left."""
    return path.with_name(f".{path.name}.jetforge-part")


def _page_size(path: Path) -> Optional[int]:
    with path.open("rb") as stream:
        head = stream.read(max(PAGE_SIZES))
    return next((size for size in PAGE_SIZES if head[size - len(SIGNATURE) : size] == SIGNATURE), None)


def inspect(path: Path) -> Optional[os.stat_result]:
    """Return None where nothing is there. Refuse anything that is not a swap file."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if stat.S_ISLNK(status.st_mode):
        raise JetforgeError(f"{path} is a link, so it is left alone. Give the path of the swap file itself.")
    if not stat.S_ISREG(status.st_mode) or not _page_size(path):
        raise JetforgeError(
            f"{path} is not a swap file, so it is left alone. Choose another path, or move it away yourself."
        )
    return status


def fits(path: Path, size: int) -> bool:
    """Say whether a swap file has this size and suits the running kernel."""
    return path.stat().st_size == size and _page_size(path) == mmap.PAGESIZE


def allocated(path: Path) -> int:
    """Return the disk space that the file, and any half-made one, would give back."""
    return sum(part.lstat().st_blocks * 512 for part in (path, scratch_of(path)) if part.exists())


def secure(path: Path) -> None:
    os.chown(str(path), os.geteuid(), os.getegid())
    path.chmod(0o600)


def delete(path: Path) -> None:
    files.remove(scratch_of(path))
    files.remove(path)


def write(path: Path, size: int, filesystem: str, preallocate: bool) -> None:
    """Replace `path` with a swap file of `size`, a whole number of mebibytes."""
    delete(path)  # first, since the disk may not hold both
    scratch = scratch_of(path)
    try:
        with os.fdopen(os.open(str(scratch), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
            if filesystem == "btrfs":
                commands.run(["chattr", "+C", scratch])  # swap cannot be copy-on-write
            if preallocate:
                os.posix_fallocate(stream.fileno(), 0, size)
            else:
                zeros = bytes(MEBIBYTE)
                stream.writelines(zeros for _ in range(size // MEBIBYTE))
        commands.run(["mkswap", scratch])
        files.flush(scratch)
        scratch.replace(path)
        files.flush(path.parent)
    finally:
        files.remove(scratch)
