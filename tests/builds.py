"""Watching a lab board's build from outside."""

import collections
import json
import os
import signal
import time
from pathlib import Path

from lab.machine import REPOSITORY

ROLES = REPOSITORY / "tests/roles"
JOBS = "/var/lib/jetforge/jobs"


def saxpy(factor, **more):
    """Arguments that ask for the small recipe. Each factor has a key of its own."""
    return ["-e", json.dumps({"jetson_frameworks": [str(ROLES / "saxpy")], "saxpy_factor": factor, **more})]


def one_line(output):
    return " ".join(output.split())


def wait_until(condition, controller, pause_s=0.1):
    while not (found := condition()):
        assert controller.poll() is None, controller.communicate()[0]
        time.sleep(pause_s)
    return found


def kill(controller):
    os.killpg(controller.pid, signal.SIGKILL)
    controller.communicate()


class Witness:
    """Keeps a hard link to a build's ledger, where each finished compile adds a line, beyond the build's end."""

    def __init__(self, board, controller, build_dir="/var/lib/jetforge/build"):
        self.board, self.kept = board, f"{build_dir}/../witness"
        folder = board.path(build_dir)
        ledger = wait_until(lambda: next(folder.glob("*/ledger"), None), controller)
        self.tree = f"{build_dir}/{ledger.parent.name}/tree"
        board.path(self.kept).unlink(missing_ok=True)
        board.path(self.kept).hardlink_to(ledger)

    def compiles(self):
        """How often each object file was finished."""
        lines = self.board.path(self.kept).read_text().splitlines()
        paths = (path for line in lines if line.endswith("}") for path in json.loads(line))
        return collections.Counter(Path(path).name for path in paths if path.endswith(".o"))
