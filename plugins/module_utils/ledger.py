"""Which files of a build tree are known to be whole and on the disk.

make trusts a file's time, and a power cut leaves fresh-looking files with no data. So a resumed build keeps only what
the ledger vouches for. It goes by each file's size and time, never by the clock, which a Nano loses with its power.
"""

import json
import os
from pathlib import Path
from typing import AbstractSet, Dict, Iterator, List, Tuple

from . import commands, files

Stamps = Dict[str, List[int]]


def stamp(status: os.stat_result) -> List[int]:
    return [status.st_size, status.st_mtime_ns]


def walk(folder: str) -> Iterator[Tuple[str, List[int]]]:
    try:
        entries = list(os.scandir(folder))
    except FileNotFoundError:
        return
    for entry in entries:
        try:
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path)
            else:
                yield entry.path, stamp(entry.stat(follow_symlinks=False))
        except FileNotFoundError:
            continue


class Ledger:
    """One line of JSON for each batch of files; the first batch is the prepared source."""

    def __init__(self, path: Path, tree: Path) -> None:
        self.path = path
        self.tree = os.path.realpath(str(tree))
        self.vouched: Stamps = {}
        self.last_seen: Stamps = {}

    def begin(self) -> None:
        self.vouched = dict(walk(self.tree))
        self.sync()
        files.write(self.path, json.dumps(self.vouched).encode() + b"\n")

    def resume(self) -> bool:
        """Delete what is not vouched for. False means that the source itself is not whole, or not there."""
        if not self.path.exists():
            return False
        batches = []
        for line in self.path.read_bytes().splitlines():
            try:
                batches.append(json.loads(line))
            except ValueError:  # torn by the cut
                continue
        self.vouched = {path: value for batch in batches for path, value in batch.items()}
        present = dict(walk(self.tree))
        suspects = {path for path, value in present.items() if self.vouched.get(path) != value}
        if not batches or any(path in suspects or path not in present for path in batches[0]):
            return False
        for path in suspects:
            Path(path).unlink()
        self.append({})
        return True

    def vouch(self, output: str) -> None:
        """Record a file that a compiler has finished."""
        if output.startswith(self.tree + "/") and Path(output).is_file():
            files.flush(Path(output))
            self.append({output: stamp(os.lstat(output))})

    def checkpoint(self) -> None:
        """Record everything, while nothing runs."""
        self.record(dict(walk(self.tree)))

    def checkpoint_settled(self, in_use: AbstractSet[str]) -> None:
        """While the build runs, record what nobody holds and what has not changed since the last look."""
        seen = dict(walk(self.tree))
        self.record(
            {path: value for path, value in seen.items() if self.last_seen.get(path) == value and path not in in_use}
        )
        self.last_seen = seen

    def record(self, stamps: Stamps) -> None:
        new = {path: value for path, value in stamps.items() if self.vouched.get(path) != value}
        if new:
            self.sync()
            self.append(new)

    def sync(self) -> None:
        commands.run(["sync", "--file-system", self.tree])

    def append(self, batch: Stamps) -> None:
        self.vouched.update(batch)
        with self.path.open("ab") as stream:
            stream.write(json.dumps(batch).encode() + b"\n")
            stream.flush()
            os.fsync(stream.fileno())
