"""Which of NVIDIA's packages make up each part of JetPack, whose names change with every release."""

import re
from typing import Any, Iterable, List, Mapping, NamedTuple, Optional, Tuple

from .errors import JetforgeError
from .evidence import numbers
from .rootfs import Root

NAMES = ("cuda", "cudnn", "tensorrt", "vpi", "deepstream")


class Series(NamedTuple):
    oldest: Tuple[int, int]
    newest: Tuple[int, int]
    cuda: str  # a repository can also offer later toolkits, which the release's driver does not run
    python: str  # the only one that NVIDIA's bindings install on


SERIES = (
    Series((32, 4), (32, 7), "10.2", "3.6"),
    Series((34, 1), (35, 6), "11.4", "3.8"),
    Series((36, 0), (36, 3), "12.2", "3.10"),
    Series((36, 4), (36, 5), "12.6", "3.10"),
    Series((38, 1), (38, 4), "13.0", "3.12"),
    Series((39, 0), (39, 2), "13.2", "3.12"),
)


class Need(NamedTuple):
    """One package: the newest whose name fits `pattern`, unless the host has one, or has one of `files`."""

    part: str
    pattern: str
    files: Tuple[str, ...] = ()
    extras: Tuple[str, ...] = ()  # patterns of what comes with it, where it is offered
    optional: bool = False

    def is_met(self, root: Root, packages: Iterable[str]) -> bool:
        return bool(newest(self.pattern, packages)) or any(map(root.is_file, self.files))


def newest(pattern: str, names: Iterable[str]) -> Optional[str]:
    return max(filter(re.compile(pattern).fullmatch, names), key=numbers, default=None)


def chosen(parts: Iterable[str]) -> List[str]:
    wanted = {part.strip().lower() for part in parts} - {""}
    unknown = sorted(wanted - set(NAMES))
    if unknown:
        raise JetforgeError(f"JetPack has no part called {', '.join(unknown)}. Choose from {', '.join(NAMES)}.")
    return [name for name in NAMES if name in wanted]


def needs(parts: List[str], facts: Mapping[str, Any]) -> List[Need]:
    """What the host has already decides the versions; else its L4T release; else the repository."""
    release = numbers(facts["l4t"])[:2]
    if not release:
        raise JetforgeError("This host has no L4T (neither /etc/nv_tegra_release nor nvidia-l4t-core), so no JetPack.")
    if release < SERIES[0].oldest:
        raise JetforgeError(f"L4T {facts['l4t']} is older than JetPack 4.4. Flash a newer release.")
    series = next((item for item in SERIES if item.oldest <= release <= item.newest), None)
    cuda_major, cuda_minor = numbers(facts["cuda"] or (series and series.cuda)) or (r"\d+", r"\d+")
    cudnn_major = numbers(facts["cudnn"])[0] if facts["cudnn"] else r"\d+"
    bindings = series is None or facts["python"] == series.python
    includes = ("/usr/include", "/usr/include/aarch64-linux-gnu", f"{facts['cuda_home'] or '/usr/local/cuda'}/include")
    every = [
        Need("cuda", f"cuda-toolkit-{cuda_major}-{cuda_minor}", (facts["nvcc"],) if facts["nvcc"] else ()),
        Need("cudnn", f"libcudnn{cudnn_major}-dev(-cuda-{cuda_major})?", tuple(f"{at}/cudnn.h" for at in includes)),
        Need("tensorrt", "tensorrt", tuple(f"{at}/NvInfer.h" for at in includes), ("python3-libnvinfer",) * bindings),
        Need("vpi", r"vpi\d*-dev", (), (rf"python(3|{facts['python']})-vpi\d*",) * bindings),
        Need("deepstream", r"deepstream-\d+\.\d+", ("/opt/nvidia/deepstream/deepstream/bin/deepstream-app",)),
    ]
    if release[0] == 36:
        # JetPack 6's `import tensorrt` loads this library, which its packages do not depend on.
        library = "/usr/lib/aarch64-linux-gnu/nvidia/libnvdla_compiler.so"
        every.append(Need("tensorrt", "nvidia-l4t-dla-compiler", (library,), optional=True))
    return [need for need in every if need.part in parts]
