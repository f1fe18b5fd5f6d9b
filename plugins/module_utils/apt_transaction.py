"""Records what the collection is doing to dpkg, so that an interruption of its own can be told from anybody else's."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence

from . import dpkg_status, files, layout
from .dpkg_status import Package
from .rootfs import LIVE

FOLDER = layout.STATE / "apt"
MARKER = FOLDER / "transaction.json"
UNFINISHED = ("half-installed", "unpacked", "half-configured")
# Every run of apt finishes pending triggers, and their owners work meanwhile.
WORKING = ("installed", "triggers-pending", "triggers-awaited")


class Transaction(NamedTuple):
    installs: List[str]
    removes: List[str]


def pending() -> Optional[Transaction]:
    record = files.read_json(MARKER)
    return Transaction(**record) if record else None


def working() -> Dict[str, Package]:
    return {name: package for name, package in dpkg_status.packages(LIVE).items() if package.state in WORKING}


def unfinished() -> Dict[str, Package]:
    return {name: package for name, package in dpkg_status.packages(LIVE).items() if package.state in UNFINISHED}


def is_interrupted() -> bool:
    return bool(dpkg_status.journal(LIVE) or unfinished())


def needs_unpacking(package: Package) -> bool:
    return package.state == "half-installed" or "reinstreq" in package.fields["Status"]


def kept_archive(name: str) -> Path:
    return FOLDER / f"{name}.deb"


def _runs_triggers(name: str) -> bool:
    """dpkg calls a package half-configured while it runs that package's trigger for somebody else."""
    triggers = "/var/lib/dpkg/triggers"
    interests = " ".join(LIVE.text(f"{triggers}/{file}") for file in LIVE.names(triggers) if file != "Lock")
    return name in {word.partition("/")[0].partition(":")[0] for word in interests.split()}


def foreign_problem() -> Optional[str]:
    """Describe unfinished work of dpkg's that the collection did not start."""
    own = pending()
    left = unfinished()
    if own:
        left = {
            name: package
            for name, package in left.items()
            if name not in own.installs + own.removes
            and not (package.state == "half-configured" and _runs_triggers(name))
        }
    if not left and (own or not dpkg_status.journal(LIVE)):
        return None
    states = ", ".join(f"{name} is {package.state}" for name, package in sorted(left.items())) or "its journal is open"
    return (
        f"An earlier run of dpkg on this host did not finish: {states}. "
        "Run `sudo dpkg --configure -a` and `sudo apt-get --fix-broken install` there, and read what they propose."
    )


def begin(transaction: Transaction, archives: Mapping[str, Path]) -> None:
    """Keep the local `archives` too: only its archive can make a half-unpacked package whole."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    FOLDER.chmod(0o755)  # preflight reads the marker, with or without root
    for name, path in archives.items():
        files.remove(kept_archive(name))
        try:
            os.link(str(path), str(kept_archive(name)))
        except OSError:
            shutil.copyfile(str(path), str(kept_archive(name)))
        files.flush(kept_archive(name))
    files.write_json(MARKER, transaction._asdict())
    files.flush(FOLDER.parent)


def end() -> None:
    files.remove(MARKER)
    shutil.rmtree(str(FOLDER), ignore_errors=True)


@contextlib.contextmanager
def recorded(installs: Sequence[str], removes: Sequence[str], archives: Mapping[str, Path]) -> Iterator[None]:
    """The record outlives the block only where dpkg has been left in the middle of this very work."""
    try:
        begin(Transaction(list(installs), list(removes)), archives)
        yield
    finally:
        if not is_interrupted() or not MARKER.exists():
            end()
