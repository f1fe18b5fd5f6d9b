"""Installs the parts of JetPack that a host lacks, from NVIDIA's repository for its own release."""

import contextlib
import os
from pathlib import Path
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Optional

from . import apt_transaction, contexts, files, jetpack_parts, l4t, l4t_tables, layout
from .apt import Apt
from .errors import JetforgeError
from .jetpack_parts import Need
from .l4t_board import APT_SOURCE
from .redaction import redact
from .rootfs import LIVE

PLACEHOLDER = b"<SOC>"
FIRMWARE_FLAG = Path("/opt/nvidia/l4t-packages/.nv-l4t-disable-boot-fw-update-in-preinstall")
# The flag is a link to this. One that a crash leaves in an image points at nothing once the board has booted.
FLAG_TARGET = Path("/run/jetforge-holds-firmware")


class Outcome(NamedTuple):
    changed: bool
    missing: List[str]
    packages: List[str]
    diffs: List[Dict[str, str]]


def _flag_is_ours() -> bool:
    return FIRMWARE_FLAG.is_symlink() and os.readlink(str(FIRMWARE_FLAG)) == str(FLAG_TARGET)


@contextlib.contextmanager
def _firmware_held(hold: bool) -> Iterator[None]:
    """Off the board, NVIDIA's packages would look for one, and flash what they found. The owner's own flag stays."""
    try:
        if hold and not FIRMWARE_FLAG.exists():
            FLAG_TARGET.touch()
            FIRMWARE_FLAG.parent.mkdir(parents=True, exist_ok=True)
            files.remove(FIRMWARE_FLAG)
            FIRMWARE_FLAG.symlink_to(FLAG_TARGET)
        yield
    finally:
        if _flag_is_ours():
            FIRMWARE_FLAG.unlink()
            files.remove(FLAG_TARGET)


def _unmet(needs: List[Need]) -> List[Need]:
    """An install that was cut short can leave nvcc, and not the rest of its toolkit."""
    packages = apt_transaction.working()
    cut_short = apt_transaction.pending()
    under_way = [name for name in cut_short.installs if name not in packages] if cut_short else []
    return [need for need in needs if jetpack_parts.newest(need.pattern, under_way) or not need.is_met(LIVE, packages)]


def _filled(source: bytes, facts: Mapping[str, Any], given_soc: Optional[str]) -> bytes:
    """A board does this to its apt source at its first boot."""
    if PLACEHOLDER not in source:
        return source
    soc = facts["soc"] or (given_soc or "").strip().lower()
    if not soc:
        raise JetforgeError(
            f"{APT_SOURCE} still says <SOC>, and this root does not say which SoC it is for. "
            f"Set jetson_soc to one of {', '.join(l4t_tables.SOCS)}."
        )
    return source.replace(PLACEHOLDER, l4t_tables.apt_soc(soc, facts["l4t"]).encode())


def _packages(needs: List[Need], apt: Apt) -> List[str]:
    offered = apt.names() if needs else []
    absent = [need.part for need in needs if not need.optional and not jetpack_parts.newest(need.pattern, offered)]
    if absent:
        raise JetforgeError(
            apt.explain(f"find JetPack's {', '.join(absent)} in apt's sources, where {APT_SOURCE} must name NVIDIA's")
        )
    names = (jetpack_parts.newest(pattern, offered) for need in needs for pattern in (need.pattern, *need.extras))
    return [name for name in names if name]


def converge(parts: List[str], soc: Optional[str], environment: Mapping[str, str], check_mode: bool) -> Outcome:
    parts = jetpack_parts.chosen(parts)
    if not parts:
        return Outcome(False, [], [], [])
    with contextlib.ExitStack() as stack:
        if not check_mode:
            stack.enter_context(files.locked(layout.STATE / "jetpack.lock"))
        facts = l4t.detect(LIVE)
        unmet = _unmet(jetpack_parts.needs(parts, facts))
        missing = [part for part in parts if any(need.part == part for need in unmet)]
        source = LIVE.read_bytes(APT_SOURCE) or b""
        filled = _filled(source, facts, soc)
        before, after = (redact(text.decode(errors="replace")) for text in (source, filled))
        edit = {"before_header": APT_SOURCE, "after_header": APT_SOURCE, "before": before, "after": after}
        diffs = [edit] if filled != source else []
        changed = bool(diffs) or _flag_is_ours()
        apt_has_work = bool(unmet or apt_transaction.pending())
        if check_mode:
            return Outcome(changed or apt_has_work, missing, [], diffs)
        if diffs:
            path = LIVE.resolve(APT_SOURCE)
            files.write(path, filled, path.stat().st_mode & 0o777)
        apt = Apt(environment)
        with _firmware_held(apt_has_work and facts["context"] != contexts.BOARD):
            packages = _packages(unmet, apt)
            return Outcome(apt.install(packages) or changed, missing, packages, diffs)
