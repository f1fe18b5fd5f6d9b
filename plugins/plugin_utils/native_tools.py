"""Which of a root's programs have an x86 twin that is safe to use, and in which packages."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from ..module_utils.dpkg_status import Package
from ..module_utils.rootfs import Root

TRIPLET = "aarch64-linux-gnu"
GCC_PARTS = ("cc1", "cc1plus", "lto1", "lto-wrapper", "collect2", "liblto_plugin.so")
# Only programs that cannot tell the machine's architecture: not uname, bash, python, perl, dpkg or dpkg-query.
# ar and nm are left too, since they load the root's LTO plugin.
UTILITIES = {
    "dash": "dash",
    "coreutils": "basename cat chmod cp cut date dirname echo env expr head install ln ls md5sum mkdir mkfifo mktemp "
    "mv readlink realpath rm rmdir sha256sum sleep sort stat sync tail tee touch tr wc",
    "sed": "sed",
    "grep": "grep",
    "tar": "tar",
    "gzip": "gzip",
    "xz-utils": "xz",
    "dpkg": "dpkg-deb",
    "make": "make",
    "ninja-build": "ninja",
    "cmake": "cmake",
}
CUDA = {
    "CUDA back ends": ("nvvm/bin/cicc", "bin/ptxas", "bin/cudafe++", "bin/fatbinary", "bin/nvlink"),
    "nvcc": ("bin/nvcc",),
    "cuobjdump": ("bin/cuobjdump",),
}


class Tool(NamedTuple):
    """Programs that are taken, or left emulated, together."""

    name: str
    packages: dict[str, str]  # each x86 package, with the version that the root has of it
    programs: dict[str, str]  # each x86 file's name, with the path of the root's own ("" if it covers none)
    exact: bool = False  # whether the distribution's revision must match too


def versions(installed: Mapping[str, Package], *names: str) -> dict[str, str]:
    return {name: installed[name].version for name in names if name in installed}


def runtime(installed: Mapping[str, Package]) -> Tool:
    """The loader and libraries that all the others need, and the shell of the scripts in native_files/."""
    names = ("libc6", "bash", "libstdc++6")
    return Tool("C library", versions(installed, *names), {"bash": ""})


def compilers(root: Root, installed: Mapping[str, Package], toolchain: Mapping[str, str]) -> list[Tool]:
    drivers = {PurePosixPath(path).name: path for path in (root.canonical(toolchain[name]) for name in ("gcc", "g++"))}
    match = re.fullmatch(rf"{TRIPLET}-gcc-(\d+) {TRIPLET}-g\+\+-\1", " ".join(drivers))
    gcc = Tool(toolchain["gcc"], {}, {})
    if match and f"gcc-{match[1]}" in installed:
        version = installed[f"gcc-{match[1]}"].version
        packages = {f"{part}-{match[1]}-{TRIPLET}": version for part in ("cpp", "gcc", "g++")}
        gcc = Tool("gcc", packages, drivers | dict.fromkeys(GCC_PARTS, ""))
    programs = {name: f"/usr/bin/{name}" for name in (f"{TRIPLET}-as", f"{TRIPLET}-ld.bfd", f"{TRIPLET}-readelf")}
    return [Tool("binutils", versions(installed, f"binutils-{TRIPLET}"), programs), gcc]


def cuda(root: Root, installed: Mapping[str, Package], nvcc: str) -> list[Tool]:
    """NVIDIA gives a package the same name and version on both architectures."""
    home = PurePosixPath(root.canonical(nvcc)).parent.parent
    owners = {
        path: package
        for package in installed.values()
        if "cuda" in package.name
        for name in (package.name, f"{package.name}:{package.architecture}")
        for path in root.text(f"/var/lib/dpkg/info/{name}.list").splitlines()
    }
    tools = []
    for name, parts in CUDA.items():
        paths = [home / part for part in parts if str(home / part) in owners]
        packages = {owners[str(path)].name: owners[str(path)].version for path in paths}
        tools.append(Tool(name, packages, {path.name: str(path) for path in paths}, exact=True))
    return tools


def utilities(root: Root, installed: Mapping[str, Package]) -> list[Tool]:
    tools = []
    for package, names in UTILITIES.items():
        paths = (f"{folder}/{name}" for name in names.split() for folder in ("/bin", "/usr/bin"))
        programs = {PurePosixPath(path).name: root.canonical(path) for path in paths if root.is_file(path)}
        if package in installed:
            tools.append(Tool(package, versions(installed, package), programs))
    return tools


def wanted(root: Root, installed: Mapping[str, Package], toolchain: Mapping[str, str]) -> list[Tool]:
    """A tool with no packages is one that the root did not get from apt."""
    nvcc = toolchain.get("nvcc")
    return (
        compilers(root, installed, toolchain)
        + (cuda(root, installed, nvcc) if nvcc else [])
        + utilities(root, installed)
    )
