"""A detected value together with where it was read."""

import re
from typing import Iterable, Mapping, NamedTuple, Optional, Tuple

from .dpkg_status import Package

Packages = Mapping[str, Package]


class Finding(NamedTuple):
    value: Optional[str]
    origin: Optional[str]


UNKNOWN = Finding(None, None)


def first(findings: Iterable[Finding]) -> Finding:
    return next((finding for finding in findings if finding.value), UNKNOWN)


def numbers(version: Optional[str]) -> Tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"[0-9]+", version or ""))


def newest(findings: Iterable[Finding]) -> Finding:
    known = (finding for finding in findings if finding.value)
    return max(known, key=lambda finding: numbers(finding.value), default=UNKNOWN)


def capture(pattern: str, text: str) -> Optional[str]:
    """Return the first group of the first match; `^` and `$` match at each line."""
    match = re.search(pattern, text, re.MULTILINE | re.ASCII)
    return match.group(1) if match else None


def release(version: Optional[str], parts: int) -> Optional[str]:
    """Cut or pad the numbers that a version starts with: "8.2.1.32-1+cuda10.2" in three parts is "8.2.1"."""
    leading = capture(r"\A(?:\d+:)?(\d+(?:\.\d+)*)", version or "")
    return ".".join([*leading.split("."), *["0"] * parts][:parts]) if leading else None


def packaged(packages: Packages, name_pattern: str, parts: int) -> Finding:
    """Return the newest version among the packages whose whole name matches."""
    names = filter(re.compile(name_pattern).fullmatch, packages)
    return newest(Finding(release(packages[name].version, parts), f"dpkg:{name}") for name in names)
