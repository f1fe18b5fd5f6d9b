"""Edits the two files that turn a swap file on at boot: fstab, and dphys-swapfile's settings."""

import os
import re
from pathlib import Path
from typing import List, Optional

from .procfs import unescape
from .rootfs import Root
from .swap_file import MEBIBYTE

FSTAB = "/etc/fstab"
DPHYS = "dphys-swapfile"
DPHYS_SETTINGS = f"/etc/{DPHYS}"
DPHYS_SCRIPTS = (f"/sbin/{DPHYS}", f"/usr/sbin/{DPHYS}")


def _lines(content: bytes) -> List[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _appended(content: bytes, line: bytes) -> bytes:
    return content + (b"\n" if content and not content.endswith(b"\n") else b"") + line + b"\n"


def _is_entry(line: bytes, path: Path) -> bool:
    fields = line.split()
    if fields[2:3] != [b"swap"] or not fields[0].startswith(b"/") or b"\0" in line:
        return False
    return os.path.realpath(unescape(fields[0])) == str(path)


def _unable_to_block(entry: bytes) -> bytes:
    """Keep the owner's other options, such as a priority."""
    fields = entry.split()
    options = fields[3].split(b",") if len(fields) > 3 else []
    if b"nofail" in options and b"noauto" not in options:
        return entry
    kept = [option for option in options if option not in (b"noauto", b"nofail")]
    return b" ".join([*fields[:3], b",".join([*kept, b"nofail"]), *fields[4:]]) + entry[len(entry.rstrip(b"\r\n")) :]


def fstab_without(fstab: bytes, path: Path) -> bytes:
    return b"".join(line for line in _lines(fstab) if not _is_entry(line, path))


def fstab_with(fstab: bytes, path: Path) -> bytes:
    """Return an fstab with exactly one entry for the swap file, which cannot hold up a boot."""
    lines = _lines(fstab)
    for index, line in enumerate(lines):
        if _is_entry(line, path):
            return b"".join([*lines[:index], _unable_to_block(line), fstab_without(b"".join(lines[index + 1 :]), path)])
    name = re.sub(rb"[\s\\]", lambda match: b"\\%03o" % ord(match.group()), bytes(path))
    return _appended(fstab, name + b" none swap sw,nofail 0 0")


def _assignment(name: bytes) -> bytes:
    return rb"""(?m)^[ \t]*(?:export[ \t]+)?%s=(?:"([^"\n]*)"|'([^'\n]*)'|([^\s;]*))""" % name


def _value(script: bytes, name: bytes) -> Optional[bytes]:
    assignments = re.findall(_assignment(name), script)
    return b"".join(assignments[-1]) if assignments else None


def dphys_file(system: Root) -> Optional[Path]:
    """Return the file that an installed dphys-swapfile keeps. Its defaults are in its script, which owners edit too."""
    script = next(filter(None, map(system.read_bytes, DPHYS_SCRIPTS)), None)
    name = script and _value(script + b"\n" + (system.read_bytes(DPHYS_SETTINGS) or b""), b"CONF_SWAPFILE")
    return Path(os.path.realpath(os.fsdecode(name))) if name else None


def dphys_settings_with(settings: bytes, size: int) -> bytes:
    """Lift both of dphys-swapfile's caps as well, or it would shrink the file at the next boot."""
    wanted = {b"CONF_SWAPSIZE": b"%d" % (size // MEBIBYTE), b"CONF_MAXSWAP": b"", b"CONF_MAXDISK_PCT": b""}
    for name, value in wanted.items():
        current = _value(settings, name)
        if current is None:
            settings = _appended(settings, name + b"=" + value)
        elif current != value:
            settings = re.sub(_assignment(name), name + b"=" + value, settings)
    return settings
