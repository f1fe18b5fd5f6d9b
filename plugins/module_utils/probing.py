"""Runs probes and imports in a host's interpreter, alone or several to a process."""

import json
import os
import pwd
import re
import signal
import subprocess
import tempfile
from typing import Dict, List, NamedTuple, Optional, Sequence, Tuple

from . import layout
from .users import become

# A Nano's first load of cuDNN takes minutes.
TIMEOUT_S = 900
LAST_LINES = 6
NOTE = "Note: "
MARK = "jetforge-step "
PROGRAM = f"""
import importlib, json, os, runpy, sys, tempfile
top, steps, go_on = os.getcwd(), json.loads(sys.argv[1]), sys.argv[2] == "True"
for name, level in steps:
    os.chdir(tempfile.mkdtemp(dir=top))
    folder, error = os.path.dirname(name), None
    sys.path.insert(0, folder)
    sys.argv = [name, level or ""]
    try:
        runpy.run_path(name, run_name="__main__") if level else importlib.import_module(name)
    except SystemExit as ending:
        error = str(ending.code) if ending.code else None
    except Exception as cause:
        error = "%s: %s" % (type(cause).__name__, cause)
    if folder in sys.path:
        sys.path.remove(folder)
    print("\\n{MARK}" + json.dumps(error), flush=True)
    if error and not go_on:
        break
"""


class Step(NamedTuple):
    """A probe's path and level, or a module's name alone."""

    name: str
    level: Optional[str] = None


class Outcome(NamedTuple):
    error: Optional[str]
    output: str


def run_python(argv: List[str], user: pwd.struct_passwd, loader: Dict[str, str]) -> Tuple[int, str]:
    """Return the status and the output. No shell profile helps the program, which starts in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, user.pw_uid, user.pw_gid)
        try:
            result = subprocess.run(
                [argv[0], "-B", *argv[1:]],
                cwd=folder,
                env={"PATH": layout.SYSTEM_PATH, "HOME": user.pw_dir, "USER": user.pw_name, **loader},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                preexec_fn=lambda: become(user),
                timeout=TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            return 1, f"the probe did not end within {TIMEOUT_S} s"
    return result.returncode, result.stdout.decode("utf-8", "replace")


def together(
    python: str, steps: Sequence[Step], user: pwd.struct_passwd, environment: Dict[str, str], go_on: bool
) -> List[Outcome]:
    """After a crash, which any step may have caused, return nothing."""
    status, output = run_python([python, "-c", PROGRAM, json.dumps(steps), str(go_on)], user, environment)
    parts = [] if status else re.split(f"\n{MARK}(.*)\n", output)
    return [Outcome(json.loads(error), printed) for printed, error in zip(parts[::2], parts[1::2])]


def alone(argv: List[str], user: pwd.struct_passwd, environment: Dict[str, str]) -> Outcome:
    status, output = run_python(argv, user, environment)
    if status == 0:
        return Outcome(None, output)
    ending = [f"the probe died of {signal.Signals(-status).name}"] if status < 0 else []
    reason = "\n".join([*output.strip().splitlines()[-LAST_LINES:], *ending])
    return Outcome(reason or f"the probe ended with status {status}", output)


class Probe:
    """A framework may take a minute to load, so one process tries all the levels. What fails there is run alone."""

    def __init__(self, script: str, levels: Sequence[str], user: pwd.struct_passwd, loader: Dict[str, str]) -> None:
        self.script, self.levels, self.user, self.loader = script, levels, user, loader
        self.passed: Dict[str, Dict[str, Outcome]] = {}
        self.notes: List[str] = []

    def run(self, python: str, level: str) -> Optional[str]:
        """Return why the level was not reached, or None. Add to `notes` what else the probe has to tell."""
        if python not in self.passed:
            steps = [Step(self.script, each) for each in self.levels]
            outcomes = together(python, steps, self.user, self.loader, go_on=False) if len(steps) > 1 else []
            self.passed[python] = {each: outcome for each, outcome in zip(self.levels, outcomes) if not outcome.error}
        outcome = self.passed[python].get(level) or alone([python, self.script, level], self.user, self.loader)
        self.notes += [line[len(NOTE) :] for line in outcome.output.splitlines() if line.startswith(NOTE)]
        return outcome.error
