"""Rewrites any source archive in the one form that builders unpack: a safe tar.gz with no top folder."""

import contextlib
import gzip
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ..module_utils.errors import JetforgeError

Member = tuple[tarfile.TarInfo, Callable[[], IO[bytes] | None]]
# One time for all files, earlier than any board's clock, so that make finds nothing out of date or in the future.
MTIME = 1
MAX_LINK_DEPTH = 40
ZIP_FROM_WINDOWS = 0
# zipfile raises RuntimeError for a password or an unknown compression; gzip and bz2 raise OSError for damage.
UNREADABLE = (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, RuntimeError, OSError)


def zip_member(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> Member:
    # PowerShell writes backslashes.
    info = tarfile.TarInfo(
        item.filename.replace("\\", "/") if item.create_system == ZIP_FROM_WINDOWS else item.filename
    )
    info.mode = item.external_attr >> 16
    if info.name.endswith("/"):
        info.type = tarfile.DIRTYPE
    elif stat.S_ISLNK(info.mode):
        info.type, info.linkname = tarfile.SYMTYPE, archive.read(item).decode()
    else:
        info.size = item.file_size
    return info, partial(archive.open, item)


def from_finder(name: str) -> bool:
    """macOS adds these beside the real files, and a build's wildcards would take ._main.c for source."""
    return any(part in ("__MACOSX", ".DS_Store") or part.startswith("._") for part in name.split("/"))


@contextlib.contextmanager
def read_members(path: Path) -> Iterator[list[Member]]:
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            members: list[Member] = [(info, partial(tar.extractfile, info)) for info in tar]
            # The compression's checksum lies behind the last entry.
            while tar.fileobj and tar.fileobj.read(1 << 20):
                pass
            yield members
    else:
        with zipfile.ZipFile(path) as zipped:
            yield [zip_member(zipped, item) for item in zipped.infolist()]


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
    uses = Counter(inner(info.name) for info, _ in members)
    regular: set[str] = set()
    # With no time in its header, a source has the same bytes in every store.
    with gzip.GzipFile(to, "wb", compresslevel=1, mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
        for info, content in members:
            clean = tarfile.TarInfo(inner(info.name))
            if clean.name in ("", "."):
                continue
            if not (info.isfile() or info.isdir() or info.issym() or info.islnk()):
                raise JetforgeError(f"its entry {info.name} is a device or a pipe")
            clean.linkname = inner(info.linkname) if info.islnk() else info.linkname
            behind_link = any(str(parent) in links for parent in PurePosixPath(clean.name).parents)
            over_link = clean.name in links and uses[clean.name] > 1
            if behind_link or over_link or not stays_inside(clean.name, links):
                raise JetforgeError(f"its entry {info.name} climbs out of its folder through a link")
            if info.islnk() and clean.linkname not in regular:
                raise JetforgeError(f"its entry {info.name} is a hard link to no file of the archive")
            if info.isfile() or info.islnk():
                regular.add(clean.name)
            clean.type, clean.size = (tarfile.REGTYPE, info.size) if info.isfile() else (info.type, 0)
            clean.mode, clean.mtime = 0o755 if info.isdir() or info.mode & 0o100 else 0o644, MTIME
            tar.addfile(clean, content() if info.isfile() else None)


def wrap(file: Path, name: str, to: Path) -> None:
    info = tarfile.TarInfo(name)
    info.size = file.stat().st_size
    with file.open("rb") as content:
        rewrite([(info, lambda: content)], to)


def normalise(archive: Path, to: Path, label: str) -> None:
    try:
        with read_members(archive) as members:
            kept = [member for member in members if not from_finder(member[0].name)]
            if all(info.isdir() for info, _ in kept):
                raise JetforgeError("it is empty")
            rewrite(kept, to)
    except JetforgeError as error:
        raise JetforgeError(f"The archive {label} is refused: {error}.") from error
    except UNREADABLE as error:
        if getattr(error, "errno", None):  # the disk's fault, not the archive's
            raise
        raise JetforgeError(f"{label} is not a whole tar or zip archive ({error}).") from error
