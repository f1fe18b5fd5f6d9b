"""Tells a booted machine from a container and from a root that is not booted."""

import os
from typing import Optional, Tuple

from . import procfs
from .rootfs import LIVE, Root

BOARD, CONTAINER, ROOT = "board", "container", "root"

UNBOOTED_MARKER = "/run/jetforge/unbooted"
CONTAINER_MARKERS = ("/run/.containerenv", "/run/systemd/container", "/run/host/container-manager")
FIRST_PID_NAMESPACE = "pid:[4026531836]"  # a constant of the kernel: PROC_PID_INIT_INO


def _root_mount(system: Root, process: str) -> Optional[Tuple[str, str, str]]:
    """Mount tables are relative to a process's root, and unlike /proc/1/root any user may read them."""
    mounts = [mount for mount in procfs.mounts(system, process) if mount.point == "/"]
    return (mounts[-1].filesystem, mounts[-1].device, mounts[-1].subtree) if mounts else None


def current(system: Root = LIVE) -> str:
    """Return where this process runs."""
    ours = _root_mount(system, "self")
    if system.is_file(UNBOOTED_MARKER) or not ours:
        return ROOT
    # Images that are exported from Docker keep /.dockerenv, so alone it proves nothing.
    docker = system.is_file("/.dockerenv") and ours[0] == "overlay" and not system.is_dir("/run/systemd/system")
    if docker or any(system.is_file(marker) for marker in CONTAINER_MARKERS):
        return CONTAINER
    if _root_mount(system, "1") not in (None, ours):
        return ROOT
    namespace = system.canonical("/proc/self/ns/pid").rpartition("/")[2]
    return BOARD if namespace in (FIRST_PID_NAMESPACE, "pid") else CONTAINER  # "pid": a kernel without namespaces


def of(root: Root) -> str:
    return current() if root.path == LIVE.path else ROOT


def shows_build_host(root: Root, context: str) -> bool:
    """Say whether the root's /proc and /sys describe another machine, which may itself be a Jetson."""
    mounted = any(os.path.ismount(str(root.path / name)) for name in ("proc", "sys", "sys/firmware"))
    return context == ROOT and (root.path == LIVE.path or mounted)
