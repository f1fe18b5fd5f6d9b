"""An ext4 file system in a file of its own, worked on with e2fsprogs and never with an offset.

resize2fs cuts its file to the file system's size, wherever in the file that starts.
"""

import math
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...module_utils.commands import attempt, run
from ...module_utils.errors import JetforgeError

MEBIBYTE = 1 << 20
LEAST_FREE = 8 * MEBIBYTE
SPARE_INODES = 1000
HEAD_SIZE = 2048
MAGIC = 0xEF53
VALID, NEEDS_RECOVERY, IS_64BIT = 0x1, 0x4, 0x80
# Any kernel may turn these on as it writes, and 4.9 knows them all.
HARMLESS_FEATURES = {"ext_attr", "large_file", "dir_nlink", "huge_file", "dir_index", "filetype"}


class Superblock(NamedTuple):
    block_size: int
    size: int
    used: int
    size_for_inodes: int  # the least that has an inode for every file
    clean: bool


def superblock(head: bytes) -> Superblock | None:
    """Read the start of a partition, which may come out of a decompressor. None means that it is not ext4."""

    def field(offset: int, kind: str = "I") -> int:
        return int(struct.unpack_from(f"<{kind}", head, 1024 + offset)[0])

    if len(head) < HEAD_SIZE or field(0x38, "H") != MAGIC:
        return None
    block_size, incompatible = 1024 << min(field(0x18), 6), field(0x60)
    high = 1 << 32 if incompatible & IS_64BIT else 0
    blocks, free = field(0x4) + field(0x150) * high, field(0xC) + field(0x158) * high
    clean = field(0x3A, "H") == VALID and not incompatible & NEEDS_RECOVERY
    groups = math.ceil((field(0x0) - field(0x10) + SPARE_INODES) / max(field(0x28), 1))
    for_inodes = int((groups - 0.75) * field(0x20))  # a quarter of a group holds all of its inodes
    return Superblock(block_size, blocks * block_size, (blocks - free) * block_size, for_inodes * block_size, clean)


def _spans(listing: str) -> Iterator[tuple[int, int]]:
    """Turn `3-5, 9` into starts and ends."""
    for match in re.finditer(r"(\d+)(?:-(\d+))?", listing):
        yield int(match[1]), int(match[2] or match[1]) + 1


class Filesystem:
    def __init__(self, path: Path) -> None:
        self.path = path

    def summary(self) -> Superblock:
        with self.path.open("rb") as stream:
            found = superblock(stream.read(HEAD_SIZE))
        assert found
        return found

    def features(self) -> set[str]:
        return set(re.findall(r"(?m)^Filesystem features:(.*)", run(["dumpe2fs", "-h", self.path]))[0].split())

    def check(self, *options: str) -> None:
        result = attempt(["e2fsck", "-f", *options, self.path])
        if result.returncode > 1:  # 1: it put something right
            lines = (result.stdout + result.stderr).replace(f"{self.path}: ", "").strip().splitlines()
            raise JetforgeError("\n".join(["The file system in APP is damaged, or too new. e2fsck says:", *lines[:12]]))

    def resize(self, size: int) -> None:
        # Without -f it wants a second check first, and holds to its own minimum.
        run(["resize2fs", "-f", self.path, f"{-(-size // MEBIBYTE)}M"])

    def grow(self, free: int) -> None:
        now = self.summary()
        if now.used + free > now.size:
            self.resize(now.used + free)

    def shrink(self, free: int) -> None:
        """resize2fs's own minimum can be gigabytes too high, which may be a card size."""
        self.check("-p", "-D")  # -D rewrites every directory, which drops the names of deleted files
        self.grow(free)
        # Each round drops inode tables, which counted as used, and so lets the next go further.
        while True:
            now = self.summary()
            # Moving blocks takes some room of its own.
            size = max(now.used + max(free, now.used // 50, LEAST_FREE), now.size_for_inodes)
            if size > now.size - 2 * MEBIBYTE:
                return
            self.resize(size)

    def _leftovers(self) -> Iterator[tuple[int, int]]:
        block = self.summary().block_size
        report = run(["dumpe2fs", self.path])
        per_group = int(re.findall(r"(?m)^Inodes per group:\s*(\d+)", report)[0])
        inode = int(re.findall(r"(?m)^Inode size:\s*(\d+)", report)[0])
        for table, free in re.findall(r"(?s)\n  Inode table at (\d+).*?\n  Free inodes:([^\n]*)", report):
            for first, end in _spans(free):
                start = int(table) * block + (first - 1) % per_group * inode
                yield start, start + (end - first) * inode
        for journal in re.findall(r"(?m)^Journal inode:\s*(\d+)", report):
            extents = re.findall(r"\((\d+)[-\d]*\):([-\d]+)", run(["debugfs", "-R", f"stat <{journal}>", self.path]))
            for logical, physical in extents:
                for first, end in _spans(physical):
                    yield (first + (logical == "0")) * block, end * block  # its first block describes it

    def scrub(self) -> None:
        """Zero what holds old data and yet counts as used: free inodes, and the journal."""
        with self.path.open("r+b") as stream:
            for start, end in self._leftovers():
                for at in range(start, end, MEBIBYTE):
                    zeros = bytes(min(MEBIBYTE, end - at))
                    if os.pread(stream.fileno(), len(zeros), at) != zeros:
                        os.pwrite(stream.fileno(), zeros, at)

    def used_spans(self) -> Iterator[tuple[int, int]]:
        """The bytes of every block that is not free."""
        now, start = self.summary(), 0
        for listing in re.findall(r"(?m)^  Free blocks:(.*)", run(["dumpe2fs", self.path])):
            for first, end in _spans(listing):
                if first * now.block_size > start:
                    yield start, first * now.block_size
                start = end * now.block_size
        if start < now.size:
            yield start, now.size
