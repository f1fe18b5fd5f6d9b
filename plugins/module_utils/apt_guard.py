"""Judges what apt means to do, so that no install moves L4T or replaces JetPack's OpenCV."""

import re
from typing import List, Mapping, NamedTuple, Optional

from .dpkg_status import Package
from .evidence import capture

L4T_PREFIX = "nvidia-l4t-"
L4T_CORE = "nvidia-l4t-core"
JETPACK_OPENCV = re.compile(r"libopencv(-dev|-python|-samples)?|opencv-(licenses|samples-data)|nvidia-opencv(-dev)?")
DISTRIBUTION_OPENCV_SOURCE = "opencv"  # Ubuntu has a libopencv-dev too

_STEP = re.compile(r"^(?:Inst (\S+) (?:\[\S+\] )?\((\S+)|(?:Remv|Purg) (\S+))", re.MULTILINE)


class Change(NamedTuple):
    name: str
    version: Optional[str]  # None for a removal


def changes(simulation: str) -> List[Change]:
    """Read the output of `apt-get --simulate`."""
    return [Change(added or removed, version or None) for added, version, removed in _STEP.findall(simulation)]


def is_protected(package: Package) -> bool:
    jetpack_opencv = JETPACK_OPENCV.fullmatch(package.name) and package.source != DISTRIBUTION_OPENCV_SOURCE
    return package.name.startswith(L4T_PREFIX) or bool(jetpack_opencv)


def _release_of(version: str) -> Optional[str]:
    """32.7.1 of 32.7.1-20220219090432, and of a kernel's 4.9.253-tegra-32.7.1-20220219090432. A few have none."""
    return capture(r"(?:\A|-tegra-)([3-9]\d\.\d+\.\d+)(?:-|\Z)", version)


def l4t_release(installed: Mapping[str, Package]) -> Optional[str]:
    return _release_of(installed[L4T_CORE].version) if L4T_CORE in installed else None


def pins(installed: Mapping[str, Package]) -> str:
    """Preferences for the board's own release, since NVIDIA's repository also holds later point releases.

    Not every package of a release has the core's build stamp. Below 1000, a pin downgrades nothing.
    """
    release = l4t_release(installed)
    versions = [(installed[L4T_CORE].version, 991), (f"{release}-*", 990)] if release else []
    return "".join(f"Package: {L4T_PREFIX}*\nPin: version {text}\nPin-Priority: {rank}\n\n" for text, rank in versions)


def objections(plan: List[Change], installed: Mapping[str, Package]) -> List[str]:
    """Each completes "it would ...". No install may remove a package: the owner put it there."""
    release = l4t_release(installed)
    found = []
    for name, version in plan:
        if version is None:
            found.append(f"remove {name}")
        elif name in installed:
            if is_protected(installed[name]):
                found.append(f"replace {name} {installed[name].version} with {version}")
        elif name.startswith(L4T_PREFIX) and (not release or _release_of(version) not in (release, None)):
            found.append(f"add {name} {version} to " + (f"L4T {release}" if release else f"a host with no {L4T_CORE}"))
    return found
