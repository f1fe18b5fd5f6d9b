"""Changes to a few files, which are written all or not at all."""

import contextlib
import os
import stat
import tempfile
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional, Sequence

from .errors import JetforgeError
from .files import flush, remove
from .os_text import readable


class Entry(NamedTuple):
    """A file, or a symbolic link whose content is its target."""

    content: bytes
    executable: bool = False
    link: bool = False


class Edit(NamedTuple):
    """None stands for no file."""

    path: Path
    before: Optional[Entry]
    after: Optional[Entry]


def read(path: Path) -> Optional[Entry]:
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return Entry(os.readlink(os.fsencode(path)), link=True)
        if not stat.S_ISREG(mode):
            raise JetforgeError(f"{readable(path)} is not a regular file.")
        return Entry(path.read_bytes(), executable=bool(mode & stat.S_IXUSR))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise JetforgeError(f"Cannot read {readable(path)}: {error.strerror}.") from error


def create(path: Path, entry: Entry) -> None:
    if entry.link:
        path.symlink_to(os.fsdecode(entry.content))
    else:
        path.write_bytes(entry.content)
        path.chmod(0o755 if entry.executable else 0o644)


def commit(edits: Sequence[Edit], top: Path) -> None:
    """Write every new file aside before any old one goes. Folders that this empties go too, up to `top`."""
    with contextlib.ExitStack() as cleanup:
        for edit in edits:
            cleanup.callback(_prune, edit, top)
        staged: List[Path] = []
        try:
            for edit in edits:
                edit.path.parent.mkdir(parents=True, exist_ok=True)
                aside = tempfile.TemporaryDirectory(dir=str(edit.path.parent), prefix=".jetforge-")
                staged.append(Path(cleanup.enter_context(aside), "new"))
                _stage(edit, staged[-1])
            with contextlib.ExitStack() as undo:
                for edit, new in zip(edits, staged):
                    _swap(edit, new, undo)
                undo.pop_all()
        except OSError as error:
            raise JetforgeError(f"Cannot write {readable(edit.path)}: {error.strerror}. Nothing is changed.") from error


def diff(edits: Sequence[Edit]) -> List[Dict[str, str]]:
    """The edits as Ansible's --diff takes them."""
    return [
        {
            "before_header": _header(edit.path, edit.before),
            "after_header": _header(edit.path, edit.after),
            "before": _text(edit.before),
            "after": _text(edit.after),
        }
        for edit in edits
    ]


def _stage(edit: Edit, new: Path) -> None:
    if edit.after is None:
        return
    create(new, edit.after)
    if edit.after.link:
        return
    flush(new)
    if edit.before is not None and not edit.before.link:
        old = edit.path.stat()
        mode = stat.S_IMODE(old.st_mode)
        if edit.after.executable != edit.before.executable:
            mode = mode | (mode & 0o444) >> 2 if edit.after.executable else mode & ~0o111
        # Only root may give a file away.
        with contextlib.suppress(PermissionError):
            os.chown(new, old.st_uid, old.st_gid)
        new.chmod(mode)


def _swap(edit: Edit, new: Path, undo: contextlib.ExitStack) -> None:
    if edit.after is None:
        edit.path.unlink()
    else:
        new.replace(edit.path)
    undo.callback(_restore, edit, new)


def _restore(edit: Edit, scratch: Path) -> None:
    if edit.before is None:
        remove(edit.path)
    else:
        _stage(Edit(edit.path, edit.after, edit.before), scratch)
        scratch.replace(edit.path)


def _prune(edit: Edit, top: Path) -> None:
    with contextlib.suppress(OSError):
        for folder in edit.path.parents:
            if top not in folder.parents:
                break
            folder.rmdir()


def _header(path: Path, entry: Optional[Entry]) -> str:
    if entry is None:
        return "/dev/null"
    return readable(path) + (" (link)" if entry.link else " (executable)" if entry.executable else "")


def _text(entry: Optional[Entry]) -> str:
    if entry is None:
        return ""
    if b"\0" in entry.content:
        return f"binary, {len(entry.content)} bytes\n"
    return entry.content.decode("utf-8", "replace")
