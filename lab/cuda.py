"""Debian's arm64 CUDA, repacked where JetPack has it: under /usr/local/cuda, with nvcc on nobody's PATH."""

import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from . import archive
from .machine import cached, run, say


class Toolkit(NamedTuple):
    version: str
    gcc: int
    runtime: tuple[str, ...]


TOOLKITS = {
    "bookworm": Toolkit("11.8", 11, ("libcudart11.0", "libcublas11", "libcublaslt11", "libcurand10")),
    "trixie": Toolkit("12.4", 13, ("libcudart12", "libcublas12", "libcublaslt12", "libcurand10", "libcu++-dev")),
}
COMPILER = ("nvidia-cuda-toolkit", "nvidia-cuda-dev")
L4T_VERSION = "32.7.1-0lab"
TARGET = "targets/aarch64-linux"
DRIVER_FOLDER = "usr/lib/aarch64-linux-gnu/tegra"
# Debian's place, and JetPack's under the toolkit's folder. The first that matches wins.
PLACES = {
    "usr/lib/nvidia-cuda-toolkit/bin/cicc": "nvvm/bin",
    "usr/lib/nvidia-cuda-toolkit/bin/crt": "bin",
    "usr/lib/nvidia-cuda-toolkit/bin/nvcc": "bin",
    "usr/lib/nvidia-cuda-toolkit/libdevice": "nvvm",
    **{f"usr/bin/{tool}": "bin" for tool in ("bin2c", "cudafe++", "cuobjdump", "fatbinary", "nvlink", "ptxas")},
    "usr/include/*": f"{TARGET}/include",
    "usr/lib/aarch64-linux-gnu/stubs": f"{TARGET}/lib",
    "usr/lib/aarch64-linux-gnu/lib*": f"{TARGET}/lib",
}
# Gigabytes that no recipe links.
UNUSED = ("*/libcu[bfs]*_static*.a", "*/libcurand_static.a", "*/libn*_static.a", "*/liblapack_static.a")
NVCC_PROFILE = f"""\
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/{TARGET}/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/{TARGET}/lib/stubs" "-L$(TOP)/{TARGET}/lib"
"""


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def pack(tree: Path, into: Path, name: str, version: str, source: str = "") -> None:
    fields = {"Package": name, "Version": version, "Architecture": "arm64", "Source": source or name}
    fields |= {"Maintainer": "The jetforge lab", "Description": f"{name}, laid out as on a Jetson"}
    put(tree / "DEBIAN/control", "".join(f"{field}: {value}\n" for field, value in fields.items()))
    run("dpkg-deb", "-Znone", "--build", tree, into / f"{name}.deb")


def unpack(package: Path, into: Path) -> None:
    into.mkdir()
    with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE) as stream:
        excluded = [f"--exclude={pattern}" for pattern in UNUSED]
        subprocess.run(["tar", "-x", "-C", into, *excluded], stdin=stream.stdout, check=True)


def repack(package: Path, toolkit: Toolkit, into: Path) -> None:
    fields = run("dpkg-deb", "--show", "--showformat=${Package}\n${Version}\n${Source}", package)
    name, version, source = fields.split("\n")
    with tempfile.TemporaryDirectory(dir=into) as scratch:
        debian, tree = Path(scratch, "debian"), Path(scratch, "tree")
        home = tree / f"usr/local/cuda-{toolkit.version}"
        unpack(package, debian)
        for pattern, place in PLACES.items():
            for path in list(debian.glob(pattern)):
                (home / place).mkdir(parents=True, exist_ok=True)
                path.rename(home / place / path.name)
        if name == "nvidia-cuda-toolkit":
            put(home / "bin/nvcc.profile", NVCC_PROFILE)
        elif name == "nvidia-cuda-dev":
            (home / "include").symlink_to(f"{TARGET}/include")
            pack_driver(home / TARGET / "lib/stubs/libcuda.so", Path(scratch, "driver"), into)
        elif name.startswith("libcudart"):
            (home / "lib64").symlink_to(f"{TARGET}/lib")
            (home.parent / "cuda").symlink_to(f"/usr/local/{home.name}")
            put(tree / "etc/ld.so.conf.d/cuda.conf", f"/usr/local/{home.name}/{TARGET}/lib\n")
        pack(tree, into, name, version, source)


def pack_driver(stub: Path, tree: Path, into: Path) -> None:
    """NVIDIA's stub stands where the driver would: programs load, and find no GPU."""
    put(tree / "etc/ld.so.conf.d/nvidia-tegra.conf", f"/{DRIVER_FOLDER}\n")
    (tree / DRIVER_FOLDER).mkdir(parents=True)
    shutil.copy(stub, tree / DRIVER_FOLDER / "libcuda.so.1")
    (tree / DRIVER_FOLDER / "libcuda.so").symlink_to("libcuda.so.1")
    pack(tree, into, "nvidia-l4t-cuda", L4T_VERSION)


def packages(suite: str) -> list[Path]:
    """The toolkit's packages, and the two of L4T's that the product looks for."""

    def make(into: Path) -> None:
        toolkit = TOOLKITS[suite]
        say(f"fetching CUDA {toolkit.version} for arm64 (about 1 GB, once)")
        with tempfile.TemporaryDirectory(dir=into) as scratch, ThreadPoolExecutor(2) as pool:
            archive.download(suite, "arm64", Path(scratch), *COMPILER, *toolkit.runtime)
            list(pool.map(lambda package: repack(package, toolkit, into), list(Path(scratch).glob("*.deb"))))
            core = Path(scratch, "core")
            put(core / "etc/nv_tegra_release", "# R32 (release), REVISION: 7.1, BOARD: t210ref, EABI: aarch64\n")
            pack(core, into, "nvidia-l4t-core", L4T_VERSION)

    return sorted(cached(f"cuda/{suite}", make).glob("*.deb"))
