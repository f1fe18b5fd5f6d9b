"""Applies one patch to files held in memory, with `git apply` in a scratch folder."""

import difflib
import os
import re
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional, Set

from .commands import attempt
from .edits import Entry, create, read
from .errors import JetforgeError
from .os_text import to_path

Files = Dict[str, Optional[Entry]]

_MOVE = re.compile(rb"^(?:rename|copy) from (.*)\n(?:rename|copy) to (.*)$", re.MULTILINE)


class Outcome(NamedTuple):
    """`drift` is how far the hunks lay from the lines that they name. With an `error` there are no files."""

    files: Files
    drift: int = 0
    error: str = ""


class GitApply:
    def __init__(self, scratch: Path, strip: int) -> None:
        self._scratch = scratch
        self._strip = strip
        self._runs = 0

    def names(self, patch: bytes) -> List[str]:
        """Every path that the patch reads or writes. A rename shows its source only in reverse."""
        names: Set[str] = set()
        for direction in ([], ["--reverse"]):
            result = attempt(self._command(patch, "--numstat", "-z", *direction), self._scratch, self._environment())
            if result.returncode:
                raise JetforgeError(_complaints(result.stderr))
            names.update(record.split("\t", 2)[2] for record in result.stdout.split("\0") if record)
        return sorted(names)

    def apply(self, patch: bytes, files: Files, reverse: bool) -> Outcome:
        """Try the bytes as they are, then with line ends set aside."""
        exact = self._run(patch, files, reverse)
        plain = {name: _with_lf(entry) for name, entry in files.items()}
        if not exact.error or (plain == files and b"\r\n" not in patch):
            return exact
        outcome = self._run(patch.replace(b"\r\n", b"\n"), plain, reverse)
        models = dict(files)
        for move in _MOVE.findall(patch):
            old, new = (self._moved_name(name) for name in (move[::-1] if reverse else move))
            models[new] = files.get(new) or files.get(old)
        return outcome._replace(
            files={name: _with_ends_of(models[name], entry) for name, entry in outcome.files.items()}
        )

    def _moved_name(self, name: bytes) -> str:
        """These names lack the a/ and b/, and git quotes unusual ones as C does."""
        if name.startswith(b'"'):
            name = name[1:-1].decode("unicode_escape").encode("latin-1")
        return name.decode("utf-8", "replace").split("/", max(self._strip - 1, 0))[-1]

    def _run(self, patch: bytes, files: Files, reverse: bool) -> Outcome:
        self._runs += 1
        tree = self._scratch / str(self._runs)
        tree.mkdir()
        for name, entry in files.items():
            if entry:
                (tree / to_path(name)).parent.mkdir(parents=True, exist_ok=True)
                create(tree / to_path(name), entry)
        # --reject numbers the hunk that fails. The caller has checked the paths, and git's own check refuses "./x".
        options = ["--verbose", "--reject", "--unsafe-paths"] + ["--reverse"] * reverse
        if _only_replaces(patch):
            options.append("--unidiff-zero")
        result = attempt(self._command(patch, *options), tree, self._environment())
        if result.returncode:
            return Outcome({}, error=_complaints(result.stderr))
        offsets = re.findall(r"^Hunk #\d+ succeeded at \d+ \(offset -?(\d+) line", result.stderr, re.MULTILINE)
        drift = sum(map(int, offsets)) + len(re.findall(r" has type \d+, expected ", result.stderr))
        return Outcome({name: read(tree / to_path(name)) for name in files}, drift)

    def _command(self, patch: bytes, *options: str) -> List[str]:
        path = self._scratch / "patch"
        path.write_bytes(patch)
        settings = ["-c", "core.quotePath=false"]
        return ["git", *settings, "apply", f"-p{self._strip}", "--whitespace=nowarn", *options, str(path)]

    def _environment(self) -> Dict[str, str]:
        """No repository around the scratch folder and nobody's settings have a say."""
        return {
            "GIT_DIR": str(self._scratch / "none"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "HOME": str(self._scratch),
            "XDG_CONFIG_HOME": str(self._scratch),
        }


def _only_replaces(patch: bytes) -> bool:
    """Whether this is `diff -U0` output in which every hunk has old and new lines to be placed by."""
    hunks = patch.partition(b"\n@@ -")[2]
    return b"\n " not in hunks and not re.search(rb"^@@ [-+\d, ]*,0 ", patch, re.MULTILINE)


def _complaints(log: str) -> str:
    """Boil git's log down to the files and hunks that failed."""
    starts = iter(re.findall(r"^error: patch failed: .*:(\d+)$", log, re.MULTILINE))
    complaints, name = [], ""
    for line in log.splitlines():
        rejected = re.match(r"Rejected hunk #(\d+)\.", line)
        if line.startswith("Applying patch "):
            name = line[len("Applying patch ") :].rpartition(" with ")[0]
        elif rejected:
            complaints.append(f"hunk #{rejected.group(1)} (line {next(starts, '?')}) does not match {name}")
        elif re.match(r"(error|fatal): (?!while searching for|patch failed)", line):
            complaints.append(line.partition(": ")[2])
    return "; ".join(complaints) or log.strip()


def _with_lf(entry: Optional[Entry]) -> Optional[Entry]:
    if entry is None or b"\0" in entry.content:
        return entry
    return entry._replace(content=entry.content.replace(b"\r\n", b"\n"))


def _with_ends_of(model: Optional[Entry], entry: Optional[Entry]) -> Optional[Entry]:
    """Give kept lines the ends that they had, and new lines those of their neighbours."""
    if entry is None or model is None or _with_lf(model) == model:
        return entry
    if model.content.count(b"\r\n") == model.content.count(b"\n"):
        return entry._replace(content=entry.content.replace(b"\n", b"\r\n"))
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", each.content) for each in (model, entry))
    matcher = difflib.SequenceMatcher(None, [line.replace(b"\r\n", b"\n") for line in old], new)
    lines = []
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for index, line in enumerate(new[new_start:new_end]):
            neighbour = old[max(0, min(old_start + index, old_end - 1))]
            lines.append(line.replace(b"\n", b"\r\n") if neighbour.endswith(b"\r\n") else line)
    return entry._replace(content=b"".join(lines))
