"""Rewrites any source archive in the one form that builders unpack: a safe tar.gz with no top folder."""

import contextlib
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ..module_utils.errors import JetforgeError

Member = tuple[tarfile.TarInfo, Callable[[], IO[bytes] | None]]
# One time for all files, earlier than any board's clock, so that make finds nothing out of date or in the future.
MTIME = 1
MAX_LINK_DEPTH = 40


def zip_member(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> Member:
    info = tarfile.TarInfo(item.filename)
    info.mode = item.external_attr >> 16
    if item.is_dir():
        info.type = tarfile.DIRTYPE
    elif stat.S_ISLNK(info.mode):
        info.type, info.linkname = tarfile.SYMTYPE, archive.read(item).decode()
    else:
        info.size = item.file_size
    return info, partial(archive.open, item)


@contextlib.contextmanager
def read_members(path: Path) -> Iterator[list[Member]]:
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            yield [(info, partial(tar.extractfile, info)) for info in tar]
    else:
        with zipfile.ZipFile(path) as zipped:
            # Finder adds this folder beside the real one.
            yield [zip_member(zipped, item) for item in zipped.infolist() if not item.filename.startswith("__MACOSX/")]


def stays_inside(path: str, links: dict[str, str]) -> bool:
    """Whether `path` stays in the archive's folder when the archive's own links are followed."""
    walked: list[str] = []
    pending = list(reversed(PurePosixPath(path).parts))
    followed = 0
    while pending:
        part = pending.pop()
        if part.startswith("/") or (part == ".." and not walked) or followed > MAX_LINK_DEPTH:
            return False
        if part == "..":
            walked.pop()
        elif target := links.get("/".join([*walked, part])):
            pending.extend(reversed(PurePosixPath(target).parts))
            followed += 1
        else:
            walked.append(part)
    return True


def top_folder(members: list[Member]) -> str:
    """The folder that holds everything, as "name/", or nothing."""
    names = [posixpath.normpath(info.name) for info, _ in members if not info.isdir()]
    tops = {name.partition("/")[0] for name in names}
    return f"{tops.pop()}/" if len(tops) == 1 and all("/" in name for name in names) else ""


def rewrite(members: list[Member], to: Path) -> None:
    for info, _ in members:
        if any(name.startswith("/") or ".." in name.split("/") for name in (info.name, info.linkname * info.islnk())):
            raise JetforgeError(f"its entry {info.name} climbs out of its folder")
    top = top_folder(members)

    def inner(name: str) -> str:
        return f"{posixpath.normpath(name)}/".removeprefix(top).rstrip("/")

    links = {inner(info.name): info.linkname for info, _ in members if info.issym()}
    with tarfile.open(to, "w:gz", compresslevel=1) as tar:
        for info, content in members:
            clean = tarfile.TarInfo(inner(info.name))
            if clean.name in ("", "."):
                continue
            if not (info.isfile() or info.isdir() or info.issym() or info.islnk()):
                raise JetforgeError(f"its entry {info.name} is a device or a pipe")
            clean.linkname = inner(info.linkname) if info.islnk() else info.linkname
            behind_link = any(str(parent) in links for parent in PurePosixPath(clean.name).parents)
            hard_link_escapes = info.islnk() and (clean.linkname in links or not stays_inside(clean.linkname, links))
            if behind_link or hard_link_escapes or not stays_inside(clean.name, links):
                raise JetforgeError(f"its entry {info.name} climbs out of its folder through a link")
            clean.type, clean.size = (tarfile.REGTYPE, info.size) if info.isfile() else (info.type, 0)
            clean.mode, clean.mtime = 0o755 if info.isdir() or info.mode & 0o100 else 0o644, MTIME
            tar.addfile(clean, content() if info.isfile() else None)


def normalise(archive: Path, to: Path, label: str) -> None:
    try:
        with read_members(archive) as members:
            if not members:
                raise JetforgeError("it is empty")
            rewrite(members, to)
    except JetforgeError as error:
        raise JetforgeError(f"The archive {label} is refused: {error}.") from error
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        raise JetforgeError(f"{label} is not a whole tar or zip archive.") from error
