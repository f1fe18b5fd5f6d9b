"""Runs a framework's probe, level by level, and keeps the record."""

import hashlib
import os
import pwd
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Dict, List, Optional

from . import binaries, files, layout
from .users import become

FORMAT = 1
# A Nano's first load of cuDNN takes minutes.
TIMEOUT_S = 900
LAST_LINES = 6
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


def run_level(python: str, script: Path, level: str, user: pwd.struct_passwd, loader: Dict[str, str]) -> Optional[str]:
    """Return why the level was not reached, or None. No shell profile helps the probe."""
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, user.pw_uid, user.pw_gid)
        try:
            result = subprocess.run(
                [python, "-B", str(script), level],
                cwd=folder,
                env={"PATH": layout.SYSTEM_PATH, "HOME": user.pw_dir, "USER": user.pw_name, **loader},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                preexec_fn=lambda: become(user),
                timeout=TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            return f"the probe did not end within {TIMEOUT_S} s"
    if result.returncode == 0:
        return None
    lines = result.stdout.decode("utf-8", "replace").strip().splitlines()[-LAST_LINES:]
    ending = [f"the probe died of {signal.Signals(-result.returncode).name}"] if result.returncode < 0 else []
    return "\n".join([*lines, *ending]) or f"the probe ended with status {result.returncode}"


def inspect(paths: List[Path], loader: Dict[str, str]) -> Optional[str]:
    broken = [str(path) for path in paths if path.is_symlink() and not path.exists()]
    if broken:
        return f"{', '.join(broken)} leads nowhere"
    missing = [soname for soname, place in binaries.resolved(binaries.elf_files(paths), loader).items() if not place]
    return f"the loader cannot find {', '.join(missing)}" if missing else None


def prove(request: Dict[str, Any], paths: List[Path], context: str) -> Dict[str, Any]:
    """Try `request`'s `levels` in order, and record the highest that was reached."""
    script = layout.PROBES / f"{request['name']}.py"
    files.write(script, request["probe"].encode())
    user = prover(context)
    loader = binaries.driver_environment() if context == "root" else {}
    record = {"format": FORMAT, "key": request["key"], "probe": probe_digest(request["probe"]), "user": user.pw_name}
    record.update(level=None, stopped_at=None, reason=None, pythons=interpreters(request["name"]))
    for level in ["inspected", *request["levels"]]:
        runs = (run_level(python, script, level, user, loader) for python in record["pythons"])
        reason = inspect(paths, loader) if level == "inspected" else next(filter(None, runs), None)
        if reason:
            record.update(stopped_at=level, reason=reason)
            break
        record["level"] = level
    files.write_json(layout.PROOFS / f"{request['name']}.json", record)
    return record
