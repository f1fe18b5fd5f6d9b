"""Where a recipe's source is, what pins it, and fetching it into the store."""

import re
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..module_utils import commands, files
from ..module_utils.errors import JetforgeError
from ..module_utils.redaction import redact
from . import archives
from .download import PassingError, download, retry
from .store import Entry, Store

LOCK_FORMAT = 1
PIN_LENGTHS = {"commit": 40, "sha256": 64}


@dataclass(frozen=True)
class Source:
    """`kind` is git, url or path. `pin` is a commit for git and a SHA-256 for the others."""

    kind: str
    location: str
    pin: str | None = None
    into: str = "."

    @property
    def entry_name(self) -> str:
        return f"{'commit' if self.kind == 'git' else 'sha256'}-{self.pin}"

    @property
    def label(self) -> str:
        """The location, fit to be shown and stored: a password or a signed query is a secret."""
        return redact(self.location).partition("?")[0] if self.kind != "path" else self.location


def parse(given: Any, default: Source | None = None) -> Source:
    """Read a source as a recipe or a user writes it. A git mirror keeps the commit of the source that it replaces."""
    if isinstance(given, str):
        location = given.strip()
        given = {"git" if location.rstrip("/").endswith(".git") else "url" if "://" in location else "path": location}
    kinds = [kind for kind in ("git", "url", "path") if isinstance(given, Mapping) and given.get(kind)]
    if len(kinds) != 1:
        raise JetforgeError("a source is a path, a URL, or a mapping with exactly one of git, url and path")
    kind = kinds[0]
    pin_name = "commit" if kind == "git" else "sha256"
    if unknown := set(given) - {kind, pin_name, "into"}:
        raise JetforgeError(f"a {kind} source takes {pin_name} and into, not {', '.join(sorted(unknown))}")
    pin = str(given.get(pin_name) or "").strip().lower().removeprefix("sha256:") or None
    if kind == "git" and not pin and default and default.kind == "git":
        pin = default.pin
    if (pin or kind == "git") and not re.fullmatch(f"[0-9a-f]{{{PIN_LENGTHS[pin_name]}}}", pin or ""):
        raise JetforgeError(f"{pin_name} must be all {PIN_LENGTHS[pin_name]} hexadecimal digits")
    location = str(given[kind])
    if kind == "path":
        location = str(Path(location).expanduser().absolute())
    into = str(given.get("into", default.into if default else "."))
    if into.startswith("/") or ".." in into.split("/"):
        raise JetforgeError("into must be a folder inside the source tree")
    return Source(kind, location, pin, into)


def pinned(source: Source, store: Store, lock_file: Path, check_mode: bool) -> Source:
    """Give a source its pin: a local file's own hash, or the one recorded at a URL's first download."""
    if source.pin:
        return source
    if source.kind == "path":
        return replace(source, pin=files.digest(local_file(source)))
    if pin := recorded_pins(lock_file).get(source.label):
        return replace(source, pin=pin)
    if not source.location.startswith("https://"):
        raise JetforgeError(f"{source.label} is not HTTPS, so its first download cannot be trusted. Give its sha256.")
    if check_mode and not store.offline:
        return source
    with store.lock("sources", "lock-file"):
        pins = recorded_pins(lock_file)
        if source.label not in pins:
            pins[source.label] = fetch_anew(source, store).manifest["pin"]
            files.write_json(lock_file, {"format": LOCK_FORMAT, "sha256": pins})
    return replace(source, pin=pins[source.label])


def recorded_pins(lock_file: Path) -> dict[str, str]:
    try:
        recorded = files.read_json(lock_file)
        return dict(recorded["sha256"]) if recorded is not None else {}
    except (ValueError, KeyError, TypeError) as error:
        raise JetforgeError(f"The lock file {lock_file} cannot be read ({error}). Restore it.") from error


def local_file(source: Source) -> Path:
    if not Path(source.location).is_file():
        raise JetforgeError(f"There is no archive at {source.location} on the controller.")
    return Path(source.location)


def require_reachable(source: Source, store: Store) -> None:
    if source.kind == "path":
        local_file(source)
    elif store.offline:
        raise JetforgeError(f"jetson_offline is set, and {source.label} is not in the store. Fill it with one run online.")


def fetch(source: Source, store: Store) -> Entry:
    with store.lock("sources", source.entry_name):
        return store.get("sources", source.entry_name) or fetch_anew(source, store)


def fetch_anew(source: Source, store: Store) -> Entry:
    require_reachable(source, store)
    with store.scratch() as scratch:
        archive = Path(source.location) if source.kind == "path" else scratch / "archive"
        if source.kind == "git":
            export(source, scratch / "tree", archive)
        else:
            if source.kind == "url":
                download(source.location, archive)
            found = files.digest(archive)
            if source.pin not in (None, found):
                raise JetforgeError(f"{source.label} has SHA-256 {found}, but is pinned to {source.pin}.")
            source = replace(source, pin=found)
        archives.normalise(archive, scratch / "source.tgz", source.label)
        details = {"origin": source.label, "pin": source.pin}
        return store.put("sources", source.entry_name, scratch / "source.tgz", details)


def export(source: Source, tree: Path, archive: Path) -> None:
    """Archive a commit with its submodules, which neither `git archive` nor a forge's archives hold."""

    def git(*arguments: str) -> None:
        # The user's settings may hold mirrors and credentials, but must not change the files.
        argv = ["git", "-c", "core.autocrlf=false", "-C", str(tree), *arguments]
        result = commands.attempt(argv, env={"GIT_TERMINAL_PROMPT": "0"})
        if result.returncode:
            raise PassingError(redact(f"Cannot fetch {source.pin} from {source.label}: {result.stderr.strip()}"))

    def fetch_commit() -> None:
        try:
            git("fetch", "--depth=1", "origin", str(source.pin))
        except PassingError:
            # Older servers hand out only what a branch or a tag names.
            git("fetch", "--tags", "origin")

    tree.mkdir()
    git("init")
    git("remote", "add", "--", "origin", source.location)
    retry(fetch_commit)
    git("checkout", "--detach", str(source.pin))
    retry(lambda: git("submodule", "update", "--init", "--recursive"))
    with tarfile.open(archive, "w") as tar:
        tar.add(tree, "tree", filter=lambda info: None if Path(info.name).name == ".git" else info)
