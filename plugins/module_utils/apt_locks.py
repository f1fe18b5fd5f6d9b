"""Waits for apt's and dpkg's locks, which apt 1.6 cannot do itself."""

import fcntl
import re
import struct
import time
from pathlib import Path
from typing import Optional

from .errors import JetforgeError
from .rootfs import LIVE

DPKG = ("/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock")
ALL = (*DPKG, "/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock")
REFUSAL = re.compile(r"Could not get lock|locked by another process")
PATIENCE_S = 1800  # a first boot's unattended upgrades, on an SD card
PAUSE_S = 0.25

_FLOCK = struct.Struct("hhqqi4x")


def holder(path: str) -> Optional[int]:
    """Return the process that holds a lock. Trying the lock instead could make somebody's apt fail."""
    try:
        with Path(path).open("rb") as stream:
            kind, *_, pid = _FLOCK.unpack(fcntl.fcntl(stream, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, 0, 0, 0, 0)))
        return None if kind == fcntl.F_UNLCK else int(pid)
    except FileNotFoundError:
        return None
    except PermissionError:
        listed = re.search(rf" WRITE +(-?\d+) \w+:\w+:{Path(path).stat().st_ino} ", LIVE.text("/proc/locks"))
        return int(listed.group(1)) if listed else None


def dpkg_is_running() -> bool:
    return any(holder(path) is not None for path in DPKG)


def wait(deadline: float) -> None:
    """Return when all the locks are free. `deadline` is on the monotonic clock: a new board's own clock jumps."""
    while True:
        held = [(path, pid) for path, pid in zip(ALL, map(holder, ALL)) if pid is not None]
        if not held:
            return
        if time.monotonic() > deadline:
            path, pid = held[0]
            name = LIVE.text(f"/proc/{pid}/comm").strip() or "Another program"
            raise JetforgeError(
                f"{name} (process {pid}) has held {path} for too long. "
                "Let it finish, or close it if it waits for an answer, and run again."
            )
        time.sleep(PAUSE_S)
