"""Turns a failure of apt or dpkg into its cause and its remedy."""

import contextlib
import re
import time
from pathlib import Path
from typing import List, Mapping, Optional

from .redaction import redact

LISTS = Path("/var/lib/apt/lists")
EARLIEST_RIGHT_TIME = 1735689600  # 2025-01-01; with no battery, a Nano starts in the year that its systemd was built
DAY_S = 86400
MOST_LINES = 12
SET_CLOCK = "Let it reach a time server (`timedatectl`), or set it with `sudo date -s`; a Nano has no clock battery."

FETCH_FAILED = re.compile(r"Failed to fetch|Unable to fetch some archives")
# What apt cannot find by name, it takes for a pattern.
GUESSED = re.compile(r"^Note, selecting '.*' for (?:regex|glob) '(.*)'", re.MULTILINE)

_UNKNOWN = re.compile(r"Unable to locate package (\S+)|Package '(\S+)' has no installation candidate")
_DEAD = re.compile(r"^[EW]: (?:Failed to fetch|GPG error:|(?:The r|R)epository ')\s*(\S+?)(?:/dists/|/pool/|\s)", re.M)
_UNTIMELY = re.compile(r"is not valid yet|is expired|not yet valid|not yet activated|uses expired certificate")
_TELLING = re.compile(r"^(?:[EW]: |dpkg(?:-deb)?: |Err:).*(?:\n +\S.*)*|^ .*(?:Depends|Conflicts|Breaks): .*", re.M)
_REMEDIES = (
    (r"No space left on device|don't have enough free space", "The disk is full. Free some space, and run again."),
    (r"trying to overwrite", "Another package owns one of its files. Remove that package, and run again."),
    (r"are you root|requires superuser", "This needs root: set `become: true`."),
    (r"dependency problems prevent removal", "Remove the packages that depend on it first."),
    (r"(?:Depends|Breaks|Conflicts): nvidia-l4t-", "It needs another L4T release, and L4T is never moved."),
    (r"/jetson/(?:<|%3c)SOC", "NVIDIA's apt source still says <SOC>. The jetpack role fills that in."),
)


def _clock() -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())


def wrong_clock() -> Optional[str]:
    """apt dates each list as its server did, so none can be from the future."""
    known = [float(EARLIEST_RIGHT_TIME)]
    for path in LISTS.glob("*Release"):
        with contextlib.suppress(OSError):
            known.append(path.stat().st_mtime)
    if time.time() > max(known) - DAY_S:
        return None
    return f"The host's clock says {_clock()}, which is in the past, so apt and TLS will fail. {SET_CLOCK}"


def causes(output: str) -> List[str]:
    found = [remedy for pattern, remedy in _REMEDIES if re.search(pattern, output)]
    unknown = sorted({*GUESSED.findall(output), *(first or second for first, second in _UNKNOWN.findall(output))})
    if unknown:
        found.append(f"The host's apt sources offer no {', '.join(unknown)}.")
    dead = sorted(set(_DEAD.findall(output)))
    if _UNTIMELY.search(output):
        found.append(f"A repository's dates do not fit the host's clock, which says {_clock()}. {SET_CLOCK}")
    if dead:
        found.append(
            f"apt cannot use the repository {', '.join(dead)}. "
            "Check the network and the proxy in jetson_environment, or correct the source under /etc/apt."
        )
    return found


def explain(goal: str, output: str, environment: Mapping[str, str]) -> str:
    for name, value in sorted(environment.items(), key=lambda item: -len(item[1])):
        if "@" in value:
            output = output.replace(value, f"${name}")
    output = redact(output)
    quoted = "\n".join(dict.fromkeys(_TELLING.findall(output))).splitlines()[:MOST_LINES]
    found = causes(output)
    if not quoted and not found:
        quoted = output.strip().splitlines()[-MOST_LINES:]
    return "\n".join([" ".join([f"Cannot {goal}.", *found]), *quoted])
