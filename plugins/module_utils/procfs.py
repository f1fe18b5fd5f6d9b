"""Parses the kernel's tables of mounts, swap areas and memory."""

import os
import re
from typing import Dict, List, NamedTuple

from .rootfs import LIVE, Root


class Mount(NamedTuple):
    device: str
    subtree: str  # the folder of the file system that is mounted
    point: str
    filesystem: str
    options: List[str]


class SwapArea(NamedTuple):
    path: str
    size: int
    used: int

    @property
    def is_zram(self) -> bool:
        # A container that lacks the device node sees /zram0.
        return bool(re.fullmatch(r"(/dev(/block)?)?/zram[0-9]+", self.path))


def unescape(field: bytes) -> str:
    """Decode a path as /proc and fstab write it, with a space as \\040."""
    return os.fsdecode(re.sub(rb"\\([0-3][0-7]{2})", lambda match: bytes([int(match.group(1), 8)]), field))


def _rows(system: Root, path: str) -> List[List[str]]:
    lines = (system.read_bytes(path) or b"").split(b"\n")
    return [[unescape(field) for field in re.split(rb"[ \t]+", line)] for line in lines if line]


def mounts(system: Root = LIVE, process: str = "self") -> List[Mount]:
    return [
        Mount(row[2], row[3], row[4], row[row.index("-", 6) + 1], row[-1].split(","))
        for row in _rows(system, f"/proc/{process}/mountinfo")
    ]


def swap_areas(system: Root = LIVE) -> List[SwapArea]:
    return [SwapArea(row[0], int(row[2]) * 1024, int(row[3]) * 1024) for row in _rows(system, "/proc/swaps")[1:]]


def meminfo(system: Root = LIVE) -> Dict[str, int]:
    """Return the sizes in bytes."""
    sizes = re.findall(r"^(\S+):\s+([0-9]+) kB", system.text("/proc/meminfo"), re.MULTILINE)
    return {name: int(size) * 1024 for name, size in sizes}
