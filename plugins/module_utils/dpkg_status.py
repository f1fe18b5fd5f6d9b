"""Reads dpkg's database without running dpkg."""

import functools
import re
from typing import Dict, List, NamedTuple

from .rootfs import Root

STATUS = "/var/lib/dpkg/status"
JOURNAL = "/var/lib/dpkg/updates"

# Descriptions and conffile lists are most of the file, so they go in one pass before any line is looked at.
_CONTINUATION = re.compile(r"\n[ \t].*")
_FIELD = re.compile(r"^([^:\n]+):[ \t]*(.*)", re.MULTILINE)


class Package(NamedTuple):
    name: str
    version: str
    architecture: str
    state: str  # the last word of Status: the same for a held package as for any other
    source: str
    source_version: str
    fields: Dict[str, str]  # by dpkg's names, such as "Depends"; a longer field gives its first line


def _package(fields: Dict[str, str]) -> Package:
    name, version = fields["Package"].strip(), fields.get("Version", "").strip()
    source, _, source_version = fields.get("Source", name).partition("(")
    state = fields.get("Status", "").rstrip().rpartition(" ")[2]
    architecture = fields.get("Architecture", "").strip()
    return Package(name, version, architecture, state, source.strip(), source_version.strip(") ") or version, fields)


@functools.lru_cache(maxsize=1)  # a Jetson's status has thousands, and one install asks several times
def entries(text: str) -> List[Package]:
    stanzas = (dict(_FIELD.findall(stanza)) for stanza in _CONTINUATION.sub("", text).split("\n\n"))
    return [_package(fields) for fields in stanzas if "Package" in fields]


def journal(root: Root) -> List[str]:
    """The files, oldest first, in which a dpkg that is running or was cut short has noted changes to the status."""
    return [f"{JOURNAL}/{name}" for name in root.names(JOURNAL) if name.isdigit()]


def packages(root: Root) -> Dict[str, Package]:
    """Return every entry by name; one of a foreign architecture is `name:architecture`, as in apt."""
    found = entries("\n\n".join(map(root.text, [STATUS, *journal(root)])))
    native = next((entry.architecture for entry in found if entry.name == "dpkg" and entry.state == "installed"), "")
    return {
        f"{entry.name}:{entry.architecture}"
        if native and entry.architecture not in (native, "all", "")
        else entry.name: entry
        for entry in found
    }


def installed(root: Root) -> Dict[str, Package]:
    return {name: package for name, package in packages(root).items() if package.state == "installed"}
