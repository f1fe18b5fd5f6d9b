"""Reads dpkg's database without running dpkg."""

import re
from typing import Dict, NamedTuple

from .rootfs import Root

STATUS = "/var/lib/dpkg/status"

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


def packages(root: Root) -> Dict[str, Package]:
    """Return every entry by name; one of a foreign architecture is `name:architecture`, as in apt."""
    stanzas = (dict(_FIELD.findall(text)) for text in _CONTINUATION.sub("", root.text(STATUS)).split("\n\n"))
    entries = [_package(fields) for fields in stanzas if "Package" in fields]
    native = next((entry.architecture for entry in entries if entry.name == "dpkg" and entry.state == "installed"), "")
    return {
        f"{entry.name}:{entry.architecture}"
        if native and entry.architecture not in (native, "all", "")
        else entry.name: entry
        for entry in entries
    }


def installed(root: Root) -> Dict[str, Package]:
    return {name: package for name, package in packages(root).items() if package.state == "installed"}
