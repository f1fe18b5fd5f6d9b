"""Brings a source tree to the state with, or without, a series of patches.

Only the files that the patches name are read. All patching happens on copies, so a failure leaves no trace.
"""

import os
import tempfile
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .edits import Edit, Entry, commit, read
from .errors import JetforgeError
from .git_apply import Files, GitApply, Outcome
from .os_text import readable, to_path
from .patch_files import diffs

PACKAGE = "git"


class Patch(NamedTuple):
    name: str
    content: bytes


class _Step(NamedTuple):
    name: str
    diff: bytes
    paths: Tuple[str, ...]


def converge(series: Sequence[Patch], basedir: Path, strip: int = 1, present: bool = True, check: bool = False) -> bool:
    """Return whether the tree changes."""
    edits = plan(series, basedir, strip, present)
    if not check:
        commit(edits, basedir)
    return bool(edits)


def plan(series: Sequence[Patch], basedir: Path, strip: int = 1, present: bool = True) -> List[Edit]:
    if not basedir.is_dir():
        raise JetforgeError(f"Cannot patch {readable(basedir)}: there is no such folder.")
    if strip < 0:
        raise JetforgeError(f"strip is {strip}, but must be 0 or more.")
    with tempfile.TemporaryDirectory(prefix="jetforge-patch-") as scratch:
        git = GitApply(Path(scratch), strip)
        steps = [step for patch in series for step in _steps(patch, git, basedir)]
        current = {name: read(basedir / to_path(name)) for step in steps for name in step.paths}
        outcome = _Series(steps, git, current).reach(present)
    if outcome.error:
        raise JetforgeError(f"Cannot patch {readable(basedir)}: {outcome.error}. Nothing is changed.")
    changed = {name: entry for name, entry in outcome.files.items() if entry != current[name]}
    _refuse_leaving_links(changed, basedir)
    return [Edit(basedir / to_path(name), current[name], entry) for name, entry in sorted(changed.items())]


def _steps(patch: Patch, git: GitApply, basedir: Path) -> Iterator[_Step]:
    try:
        found = diffs(patch.content)
        for number, diff in enumerate(found, 1):
            paths = git.names(diff)
            for name in paths:
                parts = to_path(name).parts
                if name.startswith("/") or ".." in parts or not _inside(basedir / to_path(name), basedir):
                    raise JetforgeError(f"{name} is outside {readable(basedir)}")
                if ".git" in parts:
                    raise JetforgeError(f"{name} is git's own file, outside the source")
            yield _Step(patch.name if len(found) == 1 else f"{patch.name} (mail {number})", diff, tuple(paths))
    except JetforgeError as error:
        raise JetforgeError(f"Cannot use {patch.name}: {str(error).rstrip('.')}.") from error


def _inside(path: Path, basedir: Path) -> bool:
    top = os.path.realpath(basedir)
    return os.path.commonpath([top, os.path.realpath(path)]) == top


def _refuse_leaving_links(changed: Files, basedir: Path) -> None:
    for name, entry in changed.items():
        if entry and entry.link and not _inside((basedir / to_path(name)).parent / os.fsdecode(entry.content), basedir):
            raise JetforgeError(f"The patches make {name} a link that leads outside {readable(basedir)}.")


class _Series:
    """Works out which patches a tree holds by taking them off, last first, and putting the others on.

    Repeated code can let a patch fit both ways. The reading whose hunks lie nearest to their stated lines wins.
    """

    def __init__(self, steps: Sequence[_Step], git: GitApply, current: Files) -> None:
        self._steps = steps
        self._git = git
        self._current = current
        self._known: Dict[Tuple[_Step, bool, Tuple[Optional[Entry], ...]], Outcome] = {}

    def reach(self, present: bool) -> Outcome:
        best = self._reading(len(self._steps), present)
        for count in reversed(range(len(self._steps))):
            if not best.error and not best.drift and best.files == self._current:
                break
            if self._could_end_at(count):
                other = self._reading(count, present)
                best = min(best, other, key=self._doubt) if not other.error else best
        return best

    def _doubt(self, outcome: Outcome) -> Tuple[bool, int, bool]:
        return bool(outcome.error), outcome.drift, outcome.files != self._current

    def _could_end_at(self, count: int) -> bool:
        if self._apply(self._steps[count], self._current, reverse=False).error:
            return False
        return not count or not self._apply(self._steps[count - 1], self._current, reverse=True).error

    def _reading(self, count: int, present: bool) -> Outcome:
        """The wanted files, supposing that no patch after the first `count` is applied."""
        bare, drifts = self._current, {}
        for index in reversed(range(count)):
            outcome = self._apply(self._steps[index], bare, reverse=True)
            if not outcome.error:
                bare, drifts[index] = {**bare, **outcome.files}, outcome.drift
        patched = self._current
        if len(drifts) < len(self._steps):
            patched = bare
            for index, step in enumerate(self._steps):
                outcome = self._apply(step, patched, reverse=False)
                if outcome.error:
                    return Outcome({}, error=f"{step.name} neither applies nor is applied: {outcome.error}")
                patched = {**patched, **outcome.files}
                drifts.setdefault(index, outcome.drift)
        return Outcome(patched if present else bare, sum(drifts.values()))

    def _apply(self, step: _Step, files: Files, reverse: bool) -> Outcome:
        named = {name: files[name] for name in step.paths}
        key = (step, reverse, tuple(named.values()))
        if key not in self._known:
            self._known[key] = self._git.apply(step.diff, named, reverse)
        return self._known[key]
