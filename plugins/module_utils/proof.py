"""Runs a framework's probe, level by level, and keeps the record."""

import hashlib
import os
import pwd
from pathlib import Path
from typing import Any, Dict, List, Optional

from . import binaries, files, layout, probing

FORMAT = 1
RULED_OUT = "This host rules it out:"


def on_record(framework: str) -> Optional[Dict[str, Any]]:
    try:
        record: Optional[Dict[str, Any]] = files.read_json(layout.PROOFS / f"{framework}.json")
    except ValueError:
        return None
    return record


def ruled_out(record: Dict[str, Any]) -> bool:
    """Whether the probe says that the host, and not the build, keeps it from the next level."""
    return RULED_OUT in (record.get("reason") or "")


def forget(framework: str) -> None:
    files.remove(layout.PROOFS / f"{framework}.json")
    files.remove(layout.PROBES / f"{framework}.py")


def probe_digest(probe: str) -> str:
    return hashlib.sha256(probe.encode()).hexdigest()


def prover(context: str) -> pwd.struct_passwd:
    """The login user, since root hides missing permissions. Where root logs in, only a board needs its GPU rights."""
    user = pwd.getpwnam(os.environ.get("SUDO_USER") or "root")
    return pwd.getpwnam("nobody") if user.pw_uid == 0 and context != "board" else user


def interpreters(framework: str) -> List[str]:
    """Those whose environments hold the framework, each of which must pass its probe; or else the system's."""
    folders = sorted(layout.PREFIXES.glob(f"python3*/{layout.PYTHON_PACKAGES}/{framework}/*.dist-info"))
    found = {str((folder.parents[2] / "bin/python3").resolve()) for folder in folders}
    return sorted(found) or ["/usr/bin/python3"]


def inspect(paths: List[Path], loader: Dict[str, str]) -> Optional[str]:
    broken = [str(path) for path in paths if path.is_symlink() and not path.exists()]
    if broken:
        return f"{', '.join(broken)} leads nowhere"
    missing = [soname for soname, place in binaries.resolved(binaries.elf_files(paths), loader).items() if not place]
    return f"the loader cannot find {', '.join(missing)}" if missing else None


def loader_environment(context: str) -> Dict[str, str]:
    return binaries.driver_environment() if context == "root" else {}


def attempt(request: Dict[str, Any], paths: List[Path], context: str, folder: Path) -> Dict[str, Any]:
    """Save the probe in `folder`, and try `request`'s `levels` in order, as far as they go."""
    script = folder / f"{request['name']}.py"
    files.write(script, request["probe"].encode())
    user, loader = prover(context), loader_environment(context)
    record = {"format": FORMAT, "key": request["key"], "probe": probe_digest(request["probe"]), "user": user.pw_name}
    record.update(level=None, stopped_at=None, reason=None, pythons=interpreters(request["name"]))
    probe = probing.Probe(str(script), request["levels"], user, loader)
    for level in ["inspected", *request["levels"]]:
        runs = (probe.run(python, level) for python in record["pythons"])
        reason = inspect(paths, loader) if level == "inspected" else next(filter(None, runs), None)
        if reason:
            record.update(stopped_at=level, reason=reason)
            break
        record["level"] = level
    return {**record, "notes": probe.notes}


def prove(request: Dict[str, Any], paths: List[Path], context: str) -> Dict[str, Any]:
    """Record the highest level that is reached, and what the package was `built` for."""
    record = {**attempt(request, paths, context, layout.PROBES), "built": request["built"]}
    files.write_json(layout.PROOFS / f"{request['name']}.json", record)
    return record
