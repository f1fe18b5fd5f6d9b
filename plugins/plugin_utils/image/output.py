"""Writes the finished disk in one pass: through the compressor, with zeros for free blocks."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from ...module_utils import gpt
from ...module_utils.errors import JetforgeError
from .ext4 import MEBIBYTE, Filesystem

# Those that both Etcher and bmaptool read.
COMPRESSORS = {".xz": ["xz", "--threads=0"], ".gz": ["pigz", "--no-name", "--blocksize", "1024"], ".img": []}
CARDS_GB = (4, 8, 16, 32, 64, 128, 256, 512, 1000, 2000)
# Cards hold less than their label says, by an amount that differs from maker to maker.
USABLE_SHARE = 0.93
ZEROS = bytes(MEBIBYTE)


class Piece(NamedTuple):
    """Bytes `start` to `end` of the disk, which `file` holds from `origin` on."""

    start: int
    end: int
    file: Path
    origin: int


def capacity(card_gb: int) -> int:
    return int(card_gb * 10**9 * USABLE_SHARE)


def smallest_card(size: int) -> int:
    return next((card for card in CARDS_GB if size <= capacity(card)), CARDS_GB[-1])


def nominal_card(size: int) -> int:
    """The label on a card that holds this much. A few makers give a little more than it says."""
    return next((card for card in CARDS_GB if size <= card * 2**30), CARDS_GB[-1])


def lay_out(frame: Path, app: Filesystem) -> list[Piece]:
    """All of the disk that must reach a card. The first and the last piece hold the partition tables."""
    start = gpt.read(frame)[-1].first * gpt.SECTOR
    end = start + app.summary().size
    size = (end // MEBIBYTE + 2) * MEBIBYTE
    inside = [Piece(start + first, start + last, app.path, first) for first, last in app.used_spans()]
    return [Piece(0, start, frame, 0), *inside, Piece(end, size, frame, end)]


def fit_tables(tail: Piece) -> None:
    """Let APP end where the last piece starts."""
    os.truncate(tail.file, tail.end)
    gpt.resize_last(tail.file, tail.start // gpt.SECTOR - 1)


@contextlib.contextmanager
def _compressing(path: Path, level: int) -> Iterator[IO[bytes]]:
    argv = COMPRESSORS[path.suffix.lower()]
    with path.open("wb") as file:
        if not argv:
            yield file
            return
        process = subprocess.Popen(
            [*argv, f"-{level}"], stdin=subprocess.PIPE, stdout=file, stderr=subprocess.PIPE, pipesize=MEBIBYTE
        )
        assert process.stdin
        try:
            with contextlib.suppress(BrokenPipeError):  # its own complaint says more
                yield process.stdin
        finally:
            complaint = os.fsdecode(process.communicate()[1]).strip()
        if process.returncode:
            raise JetforgeError(f"{argv[0]} failed: {complaint or f'status {process.returncode}'}")


def _skip(sink: IO[bytes], size: int) -> None:
    if sink.seekable():
        sink.seek(size, os.SEEK_CUR)
    else:
        sink.writelines(ZEROS[: size - at] for at in range(0, size, MEBIBYTE))


def _send(piece: Piece, sink: IO[bytes]) -> None:
    sink.flush()
    at, end = piece.origin, piece.origin + piece.end - piece.start
    with piece.file.open("rb") as source:
        while at < end:
            sent = os.sendfile(sink.fileno(), source.fileno(), at, end - at)
            if not sent:
                raise JetforgeError(f"{piece.file} was cut short while the image was made.")
            at += sent


def write(pieces: list[Piece], path: Path, level: int) -> None:
    """Write the disk as the suffix of `path` says."""
    at = 0
    with _compressing(path, level) as sink:
        for piece in pieces:
            _skip(sink, piece.start - at)
            _send(piece, sink)
            at = piece.end
