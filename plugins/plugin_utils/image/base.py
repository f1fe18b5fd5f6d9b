"""Reads a base image as people have it, in one pass, and never writes to it."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

from ...module_utils import gpt
from ...module_utils.errors import JetforgeError
from ...module_utils.sizes import human
from . import ext4

APP = "APP"
CHUNK = 1 << 20
ZEROS = bytes(CHUNK)
AGAIN = "Download or dump it again."


class Layout(NamedTuple):
    start: int  # of APP, in bytes
    end: int
    filesystem: ext4.Superblock


def _only_image(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    members = [item for item in archive.infolist() if not item.is_dir() and not item.filename.startswith("__MACOSX/")]
    images = [item for item in members if item.filename.lower().endswith(".img")] or members
    if len(images) != 1:
        names = ", ".join(item.filename for item in images[:5]) or "nothing"
        raise JetforgeError(f"{path} must hold exactly one .img file, and holds {names}. Unpack the one you want.")
    return images[0]


def _decoder(file: IO[bytes], path: Path, stack: contextlib.ExitStack) -> IO[bytes]:
    """The content decides, since downloads get renamed."""
    magic = os.pread(file.fileno(), 6, 0)
    if magic.startswith(b"PK\3\4"):
        if not zipfile.is_zipfile(file):  # the index is at the end
            raise EOFError
        archive = stack.enter_context(zipfile.ZipFile(file))
        return stack.enter_context(archive.open(_only_image(archive, path)))
    if magic == b"\xfd7zXZ\0":
        end = os.pread(file.fileno(), 4096, max(0, path.stat().st_size - 4096))
        if not end.rstrip(b"\0").endswith(b"YZ"):
            raise EOFError
        return stack.enter_context(lzma.LZMAFile(file))
    if magic.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
    return stack.enter_context(bz2.BZ2File(file)) if magic.startswith(b"BZh") else file


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with contextlib.ExitStack() as stack:
            yield _decoder(stack.enter_context(path.open("rb")), path, stack)
    except EOFError as error:
        raise JetforgeError(f"{path} is truncated: it ends before its data does. {AGAIN}") from error
    except (zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise JetforgeError(f"{path} is damaged ({error}). {AGAIN}") from error
    except RuntimeError as error:  # zipfile's word for a password, or a method that it lacks
        raise JetforgeError(f"Cannot unpack {path}: {error}. Unpack it yourself, and give the .img file.") from error


def _find_app(partitions: list[gpt.Partition], path: Path) -> gpt.Partition:
    named = [partition for partition in partitions if partition.name == APP]
    if len(named) != 1:
        names = ", ".join(partition.name or "(no name)" for partition in partitions) or "none"
        raise JetforgeError(
            f"{path} has {'more than one' if named else 'no'} partition named {APP}, where L4T keeps its root. "
            f"Its partitions: {names}."
        )
    behind = [partition.name or "(no name)" for partition in partitions if partition.last >= named[0].first]
    behind.remove(APP)
    if behind:
        raise JetforgeError(
            f"{APP} is not the last partition of {path}: {', '.join(behind)} lies behind it, so it cannot be resized. "
            "For a board that NVIDIA's tools flash, give the Linux_for_Tegra/rootfs folder as image_base."
        )
    return named[0]


def inspect(path: Path, repair: bool = False) -> Layout:
    """Refuse whatever can be refused without reading the file system."""
    with _opened(path) as stream:
        app = _find_app(gpt.parse(stream.read(gpt.HEAD_SIZE), path), path)
        start, end = app.first * gpt.SECTOR, (app.last + 1) * gpt.SECTOR
        if isinstance(stream, io.BufferedReader) and (size := stream.seek(0, os.SEEK_END)) < end:
            raise JetforgeError(f"{path} is truncated: {human(end - size)} of {APP} is missing. {AGAIN}")
        stream.seek(start)
        head = stream.read(ext4.HEAD_SIZE)
        if len(head) < ext4.HEAD_SIZE:
            raise EOFError
    found = ext4.superblock(head)
    if not found:
        raise JetforgeError(f"{APP} in {path} holds no ext4 file system. An encrypted root cannot be a base.")
    if found.size > end - start:
        raise JetforgeError(f"The file system in {path} is larger than {APP}, so its end is missing. {AGAIN}")
    if not found.clean and not repair:
        raise JetforgeError(
            f"The file system in {path} is dirty: it has errors, or was not unmounted. Shut the board down before you "
            "dump its card, or set image_repair=true to let e2fsck repair the working copy."
        )
    return Layout(start, end, found)


def _copy(stream: IO[bytes], size: int, to: Path) -> None:
    with to.open("wb") as target:
        for at in range(0, size, CHUNK):
            wanted = min(CHUNK, size - at)
            chunk = stream.read(wanted)
            if len(chunk) < wanted:
                raise EOFError
            if chunk == ZEROS:
                target.seek(CHUNK, os.SEEK_CUR)
            else:
                target.write(chunk)
        target.truncate(size)


def unpack(path: Path, layout: Layout, frame: Path, app: Path) -> None:
    """Put all that lies before APP in `frame`, and APP's file system in `app`. Both are sparse."""
    with _opened(path) as stream:
        _copy(stream, layout.start, frame)
        _copy(stream, layout.filesystem.size, app)
        # A decompressor checks its sum at the end.
        while not isinstance(stream, io.BufferedReader) and stream.read(CHUNK):
            pass
