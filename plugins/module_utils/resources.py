"""The cores, memory and swap that this process may really use: cgroup limits count."""

import math
import os
import re
from pathlib import Path, PurePosixPath
from typing import List, NamedTuple, Pattern

from . import procfs
from .rootfs import LIVE, Root

# Shared memory is on the anonymous lists and the page cache is not, in both cgroup versions and on kernel 4.9.
_HELD_V1 = re.compile(rb"^total_(?:active_anon|inactive_anon|unevictable) (\d+)", re.MULTILINE)
_HELD_V2 = re.compile(
    rb"^(?:active_anon|inactive_anon|unevictable|kernel_stack|pagetables|slab_unreclaimable) (\d+)", re.MULTILINE
)
_AVAILABLE = re.compile(rb"MemAvailable: +(\d+)")


class _Cap(NamedTuple):
    limit: int
    statistics: Path
    held: Pattern[bytes]


def _cgroups(system: Root, controller: str) -> List[str]:
    """Return the folders of this process's cgroup and of all that enclose it, outermost first."""
    memberships = re.findall(r"^[0-9]+:([^:]*):(.*)", system.text("/proc/self/cgroup"), re.MULTILINE)
    paths = {name: path for names, path in memberships for name in names.split(",")}
    version_1 = controller in paths
    own = PurePosixPath(paths.get(controller if version_1 else "", "/"))
    folders = []
    for mount in procfs.mounts(system):
        if (
            (mount.filesystem == "cgroup" and controller in mount.options)
            if version_1
            else mount.filesystem == "cgroup2"
        ):
            # A container mounts its own cgroup, and the host's name for that does not exist below the mount.
            top = PurePosixPath(mount.subtree)
            steps = own.relative_to(top).parts if top in own.parents and ".." not in own.parts else ()
            folders += ["/".join([mount.point, *steps[:depth]]) for depth in range(len(steps) + 1)]
    return folders


def _numbers(system: Root, path: str, key: str = "") -> List[int]:
    """Return a limit as a list, which is empty for "max", -1 and a missing file."""
    return [int(number) for number in re.findall(rf"^{key} ?([0-9]+)$", system.text(path), re.MULTILINE)]


def _physical_memory(system: Root) -> int:
    # A plain chroot has no /proc.
    return procfs.meminfo(system).get("MemTotal") or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _memory_caps(system: Root) -> List[_Cap]:
    """Return the caps that can bind, each lower than the one before."""
    caps = []
    lowest = _physical_memory(system)
    for folder in _cgroups(system, "memory"):
        statistics = f"{folder}/memory.stat"
        version_1 = _numbers(system, f"{folder}/memory.limit_in_bytes")
        version_1 += _numbers(system, statistics, "hierarchical_memory_limit")  # of cgroups above the mount too
        limits = version_1 or _numbers(system, f"{folder}/memory.max") + _numbers(system, f"{folder}/memory.high")
        if limits and min(limits) < lowest:
            lowest = min(limits)
            caps.append(_Cap(lowest, system.resolve(statistics), _HELD_V1 if version_1 else _HELD_V2))
    return caps


def cores(system: Root = LIVE) -> int:
    counts = [len(os.sched_getaffinity(0))]
    for folder in _cgroups(system, "cpu"):
        files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        share = " ".join(system.text(f"{folder}/{name}") for name in files).split()
        if len(share) == 2 and share[0].isdigit():
            counts.append(math.ceil(int(share[0]) / int(share[1])))
    return min(counts)


def total_memory(system: Root = LIVE) -> int:
    caps = _memory_caps(system)
    return caps[-1].limit if caps else _physical_memory(system)


def zram_swap(system: Root = LIVE) -> int:
    return sum(area.size for area in procfs.swap_areas(system) if area.is_zram)


def disk_swap(system: Root = LIVE) -> int:
    """Leave zram out: it lives in the memory that it is meant to relieve."""
    limits = [sum(area.size for area in procfs.swap_areas(system) if not area.is_zram)]
    memory = total_memory(system)
    for folder in _cgroups(system, "memory"):
        limits += _numbers(system, f"{folder}/memory.swap.max")
        with_memory = _numbers(system, f"{folder}/memory.memsw.limit_in_bytes")
        with_memory += _numbers(system, f"{folder}/memory.stat", "hierarchical_memsw_limit")
        limits += [max(0, limit - memory) for limit in with_memory]
    return min(limits)


class MemoryGauge:
    """Finds the limits once, so that a reading is one small file for the machine and one for each cap."""

    def __init__(self, system: Root = LIVE) -> None:
        self._meminfo = system.resolve("/proc/meminfo")
        self._caps = _memory_caps(system)

    def available(self) -> int:
        """Return the bytes of RAM that can still be taken without swapping or an OOM kill."""
        room = [int(size) * 1024 for size in _AVAILABLE.findall(self._meminfo.read_bytes())]
        room += [cap.limit - sum(map(int, cap.held.findall(cap.statistics.read_bytes()))) for cap in self._caps]
        return max(0, min(room))
