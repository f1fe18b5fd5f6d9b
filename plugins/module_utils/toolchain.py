"""A builder's compilers."""

import re
from pathlib import Path
from typing import Dict, List, Optional

from . import commands
from .apt import Apt
from .errors import JetforgeError

OLDEST_GCC = 7
NEWEST_GCC = 99


def architectures(nvcc: str) -> List[int]:
    """The sm numbers that this nvcc compiles for. `--list-gpu-code` is newer than CUDA 10.2."""
    return sorted({int(number) for number in re.findall(r"'sm_(\d+)'", commands.attempt([nvcc, "--help"]).stdout)})


def newest_gcc_for(cuda_home: str) -> int:
    header = Path(cuda_home, "include/crt/host_config.h")
    limit = re.search(rb"#if __GNUC__ > (\d+)", header.read_bytes()) if header.exists() else None
    return int(limit.group(1)) if limit else NEWEST_GCC


def choose_gcc(limit: int, apt: Apt) -> int:
    """The system's own gcc, unless nvcc refuses it, as on a Nano with Ubuntu 20.04; then the newest that it takes."""
    default = re.search(r"-(\d+)$", Path("/usr/bin/g++").resolve().name)
    installed = [int(path.name[4:]) for path in Path("/usr/bin").glob("g++-*") if path.name[4:].isdigit()]
    if default and int(default.group(1)) <= limit:
        return int(default.group(1))
    if any(major <= limit for major in installed):
        return max(major for major in installed if major <= limit)
    offered = re.match(r"(?:\d+:)?(\d+)", apt.candidate("g++") or "")
    for major in range(min(limit, int(offered.group(1))) if offered else 0, OLDEST_GCC - 1, -1):
        if apt.candidate(f"g++-{major}"):
            return major
    raise JetforgeError(f"apt offers no g++ that this CUDA accepts ({limit} at most). Check the host's apt sources.")


def install(packages: List[str], cuda_home: Optional[str], apt: Apt) -> Dict[str, str]:
    """Install what a build needs, and return its compilers by the names that builds call them."""
    major = choose_gcc(newest_gcc_for(cuda_home) if cuda_home else NEWEST_GCC, apt)
    apt.install([f"g++-{major}", "binutils", *packages])
    compilers = {"gcc": f"/usr/bin/gcc-{major}", "g++": f"/usr/bin/g++-{major}"}
    return {**compilers, "nvcc": f"{cuda_home}/bin/nvcc"} if cuda_home else compilers
