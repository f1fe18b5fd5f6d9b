"""A build's folder on its builder: what later runs and other controllers find, attach to, cancel and collect."""

import contextlib
import fcntl
import os
import shutil
import time
from pathlib import Path
from typing import IO, Any, Dict, List, Optional

from . import files, layout

FORMAT = 1
POLL_S = 0.25
UNDER_WAY = ("running", "done")


def try_lock(path: Path) -> Optional[IO[str]]:
    stream = path.open("a")
    try:
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        stream.close()
        return None
    return stream


class Job:
    def __init__(self, name: str, jobs: Path = layout.JOBS) -> None:
        self.name = name
        self.folder = jobs / name
        self.lock = self.folder / "lock"
        self.state = self.folder / "state.json"
        self.log = self.folder / "log"
        self.cancellation = self.folder / "cancel"
        # Room to record a failure on a full disk.
        self.ballast = self.folder / "ballast"
        # A link into jetson_build_dir. Builds go through it, so odd characters in that path reach no command.
        self.work = self.folder / "work"
        self.sources = self.work / "sources"
        self.tree = self.work / "tree"
        self.ledger = self.work / "ledger"
        self.package = self.work / "package.deb"

    def create(self, build_dir: Path) -> None:
        if not self.work.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            (build_dir / self.name).mkdir(parents=True, exist_ok=True)
            files.remove(self.work)
            self.work.symlink_to(build_dir / self.name)
        self.sources.mkdir(exist_ok=True)

    def is_running(self) -> bool:
        """Readers share the lock, so that they never take each other for the build."""
        try:
            with self.lock.open() as stream:
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except (FileNotFoundError, PermissionError):
            pass
        return False

    def status(self) -> Dict[str, Any]:
        """`status` is absent, running, interrupted, failed or done."""
        running = self.is_running()
        state: Dict[str, Any] = files.read_json(self.state) or {"status": "absent"}
        if running:
            state["status"] = "running"
        elif state["status"] == "running" or (state["status"] == "done" and not self.package.exists()):
            state["status"] = "interrupted"
        return {**state, "log": str(self.log), "package": str(self.package)}

    def save(self, state: Dict[str, Any]) -> None:
        files.write_json(self.state, {**state, "format": FORMAT})

    def wait(self, seconds: float) -> Dict[str, Any]:
        deadline = time.monotonic() + seconds
        while self.is_running() and time.monotonic() < deadline:
            time.sleep(POLL_S)
        return self.status()

    def cancel(self) -> None:
        """A file, not a signal: the build may be in another PID namespace."""
        self.cancellation.touch()
        while self.is_running():
            time.sleep(POLL_S)

    def discard(self) -> None:
        if self.work.exists():
            shutil.rmtree(os.path.realpath(str(self.work)))
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(str(self.folder))


def all_jobs(jobs: Path = layout.JOBS) -> List[Job]:
    return [Job(folder.name, jobs) for folder in sorted(jobs.glob("*"))]
