"""arm64 Debian roots that are as awkward as a Nano's."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import archive, cuda
from .machine import cached, delete, emulate, run, say

USER = "jetson"
PACKAGES = ("python3", "openssh-server", "sudo", "procps", "make", "patch", "git")
# The first field of TNSPEC names the module.
MODULES = {
    "nano": "TNSPEC 3448-400-0000-F.0-1-0-jetson-nano-qspi-sd-mmcblk0p1\nTEGRA_CHIPID 0x21\n",
    "xavier": "TNSPEC 3668-200-0000-G.0-1-2-jetson-xavier-nx-devkit-mmcblk0p1\nTEGRA_CHIPID 0x19\n",
}


def inside(root: Path, *argv: str) -> str:
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"}
    return run("/usr/sbin/chroot", root, *argv, env=environment)


def debian(suite: str) -> Path:
    def make(folder: Path) -> None:
        say(f"making an arm64 {suite} root (a few minutes, once)")
        include = ",".join([*PACKAGES, f"g++-{cuda.TOOLKITS[suite].gcc}"])
        options = ["--arch=arm64", "--variant=apt", f"--include={include}", "--skip=cleanup/apt/lists"]
        run("mmdebstrap", *options, '--aptopt=Acquire::Retries "3"', suite, folder)
        add_user(folder)

    return cached(f"debian/{suite}", make)


def native() -> Path:
    """A cached root of this machine's own architecture, with no CUDA, for work that emulation would only slow."""

    def make(folder: Path) -> None:
        say("making a root of this machine's architecture (a minute, once)")
        include = ",".join([*PACKAGES, "g++", "cmake", "zlib1g-dev"])
        run("mmdebstrap", "--variant=apt", f"--include={include}", "--skip=cleanup/apt/lists", "bookworm", folder)
        add_user(folder)

    archive.mirror()
    return cached("roots/native", make)


def add_user(root: Path) -> None:
    inside(root, "useradd", "--create-home", "--shell=/bin/bash", "--groups=sudo,video", USER)


def copy(root: Path, to: Path) -> Path:
    delete(to)
    to.parent.mkdir(parents=True, exist_ok=True)
    run("cp", "--archive", "--reflink=auto", root, to)
    return to


def hide_new_math_from_nvcc(root: Path) -> None:
    """trixie's nvcc is older than its glibc, and fails on the vector types and on sinpi and cospi."""
    edits = {
        "math-vector.h": "^#if __GNUC_PREREQ.(9|10), 0.",
        "mathcalls.h": "^#if __GLIBC_USE .IEC_60559_FUNCS_EXT_C23.",
    }
    for name, condition in edits.items():
        header = root / "usr/include/aarch64-linux-gnu/bits" / name
        header.write_text(re.sub(condition, r"\g<0> && !defined __CUDACC__", header.read_text(), flags=re.MULTILINE))


def nano(suite: str = "bookworm", compiler: bool = True) -> Path:
    """A cached root with a Nano's identity, CUDA and, unless `compiler` is false, nvcc and g++. Never write to it."""
    emulate()
    archive.mirror()

    def make(folder: Path) -> None:
        with ThreadPoolExecutor() as pool:
            fetching = pool.submit(cuda.packages, suite)
            copy(debian(suite), folder)
            packages = [package for package in fetching.result() if compiler or package.stem not in cuda.COMPILER]
        # These packages have no scripts, so this machine's dpkg can unpack them at native speed.
        environment = {**os.environ, "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        run("dpkg", f"--root={folder}", "--force-architecture,unsafe-io", "--install", *packages, env=environment)
        inside(folder, "ldconfig")
        if suite == "trixie":
            hide_new_math_from_nvcc(folder)
        if not compiler:
            gcc = cuda.TOOLKITS[suite].gcc
            inside(folder, "apt-get", "purge", "--yes", f"cpp-{gcc}", "binutils", "make", "patch", "git")
        (folder / "etc/nv_boot_control.conf").write_text(MODULES["nano"])

    return cached(f"roots/{suite}-{'full' if compiler else 'runtime'}", make)
