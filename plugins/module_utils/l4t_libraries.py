"""Finds CUDA, cuDNN, TensorRT and OpenCV.

These versions enter build keys, so what a program loads is asked first, and headers only where that is missing:
installing a compiler or a -dev package changes no answer.
"""

import re
from typing import Dict, Iterator, List, Optional, Sequence

from .evidence import UNKNOWN, Finding, Packages, capture, first, newest, numbers, packaged, release
from .rootfs import Root

OWN_PREFIX = "/opt/jetforge/"
CUDA_LINK = "/usr/local/cuda"


def defined_version(header: str, macros: Sequence[str]) -> Optional[str]:
    """Join the numbers that macros stand for, whether directly or through other macros."""
    defines = dict(re.findall(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+\(?(\w+)", header, re.MULTILINE | re.ASCII))
    values = []
    for value in macros:
        seen = set()
        while value in defines and value not in seen:
            seen.add(value)
            value = defines[value]
        values.append(value)
    return ".".join(values) if all(value.isdigit() for value in values) else None


class _Finder:
    def __init__(self, root: Root, packages: Packages, arch: Optional[str]) -> None:
        self.root = root
        self.packages = packages
        self.cpu = "x86_64" if arch == "amd64" else "aarch64"

    def folders(self, prefixes: Sequence[str], kind: str) -> List[str]:
        """Return where the `lib` or `include` files of these prefixes can be."""
        layouts = [f"{kind}/{self.cpu}-linux-gnu", kind, f"{kind}64"]
        layouts += [f"targets/{target}-linux/{kind}" for target in (self.cpu, "sbsa")]
        return [f"{prefix}/{layout}" for prefix in prefixes for layout in layouts]

    def library(self, prefixes: Sequence[str], name: str, parts: int) -> Iterator[Finding]:
        # A shorter suffix is a soname: CUDA 11.4 has libcudart.so.11.0.
        for folder in self.folders(prefixes, "lib"):
            paths = {
                f"{folder}/{match.string}": match.group(1)
                for match in self.root.matches(folder, name + r"\.so\.([0-9]+(?:\.[0-9]+){2,})")
            }
            yield newest(
                Finding(release(version, parts), path)
                for path, version in paths.items()
                if self.root.is_file(path) and not self.root.canonical(path).startswith(OWN_PREFIX)
            )

    def header(self, prefixes: Sequence[str], name_pattern: str, macros: Sequence[str]) -> Iterator[Finding]:
        for folder in self.folders(prefixes, "include"):
            paths = (f"{folder}/{match.string}" for match in self.root.matches(folder, name_pattern))
            yield newest(Finding(defined_version(self.root.text(path), macros), path) for path in paths)

    def cuda_in(self, home: str) -> Iterator[Finding]:
        yield from self.library([home], "libcudart", 2)
        for name, pattern in (
            ("version.json", r'"cuda(?:_cudart)?"\s*:\s*\{[^}]*"version"\s*:\s*"(\d+\.\d+)'),
            ("version.txt", r"CUDA Version\s+(\d+\.\d+)"),
        ):
            yield Finding(capture(pattern, self.root.text(f"{home}/{name}")), f"{home}/{name}")
        for number, path in self.header([home], r"cuda\.h", ["CUDA_VERSION"]):
            if number:
                yield Finding(f"{int(number) // 1000}.{int(number) % 1000 // 10}", path)
        # Removal leaves folders behind, so a name alone proves nothing.
        if self.root.is_file(f"{home}/bin/nvcc"):
            yield Finding(capture(r"/cuda-(\d+\.\d+)$", home), home)

    def cuda_homes(self) -> Iterator[str]:
        """The link's choice, then the newest, then Debian's layout."""
        versioned = [match.string for match in self.root.matches("/usr/local", r"cuda-[0-9.]+")]
        for home in [CUDA_LINK, *(f"/usr/local/{name}" for name in sorted(versioned, key=numbers)[::-1]), "/usr"]:
            if self.root.is_dir(home):
                yield self.root.canonical(home)

    def cuda(self) -> Dict[str, Finding]:
        for home in self.cuda_homes():
            version = first(self.cuda_in(home))
            if version.value:
                return self.toolkit(version, home)
        names = (r"cuda-cudart-\d+-\d+|libcudart[\d.]+", r"cuda-(toolkit|runtime|libraries|nvcc|cudart-dev)-\d+-\d+")
        version = first(packaged(self.packages, name, 2) for name in names)
        homes = [f"{CUDA_LINK}-{version.value}", CUDA_LINK] if version.value else []
        homes = [home for home in homes if self.root.is_dir(home)]
        homes += [home for home in self.cuda_homes() if self.root.is_file(f"{home}/bin/nvcc")]
        return self.toolkit(version, self.root.canonical(homes[0]) if homes else None)

    def toolkit(self, version: Finding, home: Optional[str]) -> Dict[str, Finding]:
        nvcc = f"{home}/bin/nvcc"
        return {
            "cuda": version,
            "cuda_home": Finding(home, home),
            "nvcc": Finding(nvcc, nvcc) if home and self.root.is_file(nvcc) else UNKNOWN,
        }

    # nvidia-cudnn, nvidia-tensorrt and nvidia-opencv carry JetPack's version, so no pattern below matches them.
    def cudnn(self, prefixes: Sequence[str]) -> Iterator[Finding]:
        yield from self.library(prefixes, "libcudnn", 3)
        yield packaged(self.packages, r"libcudnn\d+(-cuda-\d+)?", 3)
        macros = ["CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"]
        yield from self.header(prefixes, r"cudnn(_version)?(_v\d+)?\.h", macros)
        yield packaged(self.packages, r"libcudnn\d+-(dev|headers|static)(-cuda-\d+)?", 3)

    def nvinfer(self, prefixes: Sequence[str]) -> Iterator[Finding]:
        yield from self.library(prefixes, "libnvinfer", 3)
        yield packaged(self.packages, r"libnvinfer\d+", 3)
        macros = ["NV_TENSORRT_MAJOR", "NV_TENSORRT_MINOR", "NV_TENSORRT_PATCH"]
        yield from self.header(prefixes, r"NvInfer(Version)?\.h", macros)
        yield packaged(self.packages, r"(python3?-)?libnvinfer(-[a-z-]+\d*)?", 3)

    def tensorrt(self, prefixes: Sequence[str]) -> Iterator[Finding]:
        # Before 5, the library had numbers of its own: TensorRT 4.0.2 holds libnvinfer 4.1.3.
        yield from (found for found in self.nvinfer(prefixes) if numbers(found.value) >= (5,))
        yield packaged(self.packages, r"tensorrt(-libs|-dev)?", 3)

    def opencv(self) -> Iterator[Finding]:
        # NVIDIA's comes first: Ubuntu's can be installed beside it.
        yield packaged(self.packages, r"libopencv(4tegra)?", 3)
        yield packaged(self.packages, r"libopencv-core\d[\w.]*", 3)
        yield from self.library(["/usr"], "libopencv_core", 3)


def find(root: Root, packages: Packages, arch: Optional[str]) -> Dict[str, Finding]:
    """Return cuda, cuda_home, nvcc, cudnn, tensorrt and opencv."""
    finder = _Finder(root, packages, arch)
    found = finder.cuda()
    prefixes = ["/usr", found["cuda_home"].value or CUDA_LINK]
    return {
        **found,
        "cudnn": first(finder.cudnn(prefixes)),
        "tensorrt": first(finder.tensorrt(prefixes)),
        "opencv": first(finder.opencv()),
    }
