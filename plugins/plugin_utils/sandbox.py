"""Finds, starts, enters and stops the one sandbox that a run has for a root.

Ansible's workers come and go, so the sandbox belongs to a keeper process (sandbox_keeper.py). The keeper holds a lock
on a record in the run's own folder for as long as it lives.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..module_utils.errors import JetforgeError
from ..module_utils.files import locked
from ..module_utils.rootfs import Root

SEARCH_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
ENVIRONMENT = {"PATH": SEARCH_PATH, "HOME": "/root", "USER": "root", "LOGNAME": "root"}
SHARED = "/run/jetforge/x86"
# A package's scripts must not set this machine's clock, load modules into its kernel or restart it.
DENIED = "-sys_time,-sys_module,-sys_boot,-sys_rawio"


class Partition(NamedTuple):
    offset: int = 0
    size: int = 0


class Sandbox(NamedTuple):
    keeper: int
    init: int  # the sandbox's first process, as this machine numbers it
    shared: str  # a folder for this machine's own programs: it is SHARED inside, and goes with the sandbox

    @property
    def root(self) -> Root:
        """The root's files as its own programs see them."""
        root = Root()
        root.path = Path(f"/proc/{self.init}/root")  # a link that only the kernel can follow
        return root

    def run(self, argv: Sequence[str], **streams: Any) -> "subprocess.CompletedProcess[bytes]":
        enter = ["nsenter", f"--target={self.init}", "--mount", "--pid", "--uts", "--ipc", "--root", "--wd"]
        return subprocess.run(
            ["setpriv", f"--bounding-set={DENIED}", *enter, "--", *argv],
            env=ENVIRONMENT,
            stderr=subprocess.PIPE,
            umask=0o022,
            start_new_session=True,  # so that nothing can prompt on the terminal
            check=False,
            **streams,
        )


def _locate(root: str) -> tuple[Path, str]:
    path = Path(root).expanduser().resolve()
    return path, f"rootfs-{hashlib.sha256(bytes(path)).hexdigest()[:16]}"


def _running(record: Path) -> Sandbox | None:
    with contextlib.suppress(FileNotFoundError), record.open() as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return Sandbox(*json.load(stream))
    return None


def _check(path: Path) -> None:
    if sys.platform != "linux":
        raise JetforgeError(f"A root host such as {path} needs a Linux controller.")
    if os.geteuid():
        raise JetforgeError(f"Entering {path} needs root's rights. Run: sudo {Path(sys.argv[0]).absolute()} ...")
    if not shutil.which("bwrap", path=SEARCH_PATH):
        raise JetforgeError(f"Entering {path} needs bubblewrap. Run: sudo apt-get install bubblewrap")
    if not path.exists():
        raise JetforgeError(f"There is no {path}. Set ansible_host to a root's folder or to a disk image.")
    if path.samefile("/"):
        raise JetforgeError("ansible_host is this machine's own root. Use the local connection for that.")


def start(run_folder: Path, root: str, partition: Partition, controller: int | None) -> Sandbox:
    """Return the run's sandbox for a root. A new one lasts as long as the process `controller`."""
    path, name = _locate(root)
    record = run_folder / f"{name}-{partition.offset}.json"
    with locked(run_folder / f"{name}.lock"):
        if found := _running(record):
            return found
        _check(path)
        package = str(__package__)
        importable = Path(__file__).parents[len(package.split("."))]
        arguments = [str(word) for word in (record, path, *partition, controller)]
        keeper = subprocess.Popen(
            ["unshare", "--mount", sys.executable, "-Bm", f"{package}.sandbox_keeper", *arguments],
            env={"PATH": SEARCH_PATH, "PYTHONPATH": str(importable), "PYTHONUTF8": "1"},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        assert keeper.stderr
        with keeper.stderr:  # which the keeper closes when it is ready
            complaint = os.fsdecode(keeper.stderr.read()).strip()
        if not complaint and (found := _running(record)):
            return found
        keeper.terminate()
        keeper.wait()
        raise JetforgeError(f"Cannot enter {path}: {complaint}")


def stop(run_folder: Path, root: str) -> None:
    """End a root's sandbox, and wait until nothing of it is left."""
    name = _locate(root)[1]
    with locked(run_folder / f"{name}.lock"):
        for record in run_folder.glob(f"{name}-*.json"):
            if found := _running(record):
                os.kill(found.keeper, signal.SIGTERM)
                with locked(record):
                    record.unlink()
