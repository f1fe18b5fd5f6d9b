"""What the programs and libraries in a folder hold and need."""

import re
from pathlib import Path
from typing import Dict, Iterable, List, Mapping, Optional, Set

from . import commands


def elf_files(paths: Iterable[Path]) -> List[Path]:
    """Only what can be run or loaded is opened: a package may hold thousands of other files."""
    found = []
    for path in paths:
        if not path.is_symlink() and path.is_file() and (".so" in path.name or path.stat().st_mode & 0o100):
            with path.open("rb") as stream:
                if stream.read(4) == b"\x7fELF":
                    found.append(path)
    return found


def gpu_architectures(binaries: List[Path], cuda_home: str) -> Set[int]:
    listings = (commands.attempt([f"{cuda_home}/bin/cuobjdump", "--list-elf", path]).stdout for path in binaries)
    return {int(number) for listing in listings for number in re.findall(r"\.sm_(\d+)[a-z]?\.cubin", listing)}


def needed(binaries: List[Path]) -> Set[str]:
    """The sonames that they ask for themselves."""
    listing = commands.run(["readelf", "--dynamic", *binaries]) if binaries else ""
    return set(re.findall(r"\(NEEDED\).*\[(.+)\]", listing))


def resolved(binaries: List[Path], env: Mapping[str, str]) -> Dict[str, Optional[str]]:
    """Where the loader finds each soname, or None."""
    listing = commands.attempt(["ldd", *binaries], env=env).stdout if binaries else ""
    found = re.findall(r"^\t(\S+) => (?:(/.*) \(0x\w+\)|not found)$", listing, re.MULTILINE)
    # A wheel's libraries find each other only through the module that loads them, so one success counts.
    return {soname: path or None for soname, path in sorted(found, key=lambda item: bool(item[1]))}


def owners(paths: Iterable[str]) -> Set[str]:
    """The packages that own these files. With a merged /usr, dpkg may know a file by either name."""
    real = {str(Path(path).resolve()) for path in paths}
    names = real | {re.sub(r"^/usr(?=/lib)", "", path) for path in real}
    listing = commands.attempt(["dpkg-query", "--search", *sorted(names)]).stdout if names else ""
    return set(re.findall(r"^([a-z0-9][a-z0-9.+-]+)(?::\w+)?(?:, \S+)*: /", listing, re.MULTILINE))


def driver_environment() -> Dict[str, str]:
    """L4T puts the driver on the loader's path at first boot, which a root has not had."""
    folders = [
        path
        for path in ("/usr/lib/aarch64-linux-gnu/tegra", "/usr/lib/aarch64-linux-gnu/nvidia")
        if Path(path).is_dir()
    ]
    return {"LD_LIBRARY_PATH": ":".join(folders)} if folders else {}
