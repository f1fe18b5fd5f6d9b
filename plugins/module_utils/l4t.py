"""Gathers a Jetson's facts from files. Each is found on its own, and is None where unknown."""

from typing import Any, Dict, Iterator, Optional

from . import contexts, dpkg_status, l4t_board, l4t_libraries, resources
from .errors import JetforgeError
from .evidence import UNKNOWN, Finding, Packages, capture, first, packaged, release
from .l4t_board import RELEASE_FILE
from .l4t_tables import JETPACK_OF_L4T, sm_of
from .rootfs import Root

PYTHON = "/usr/bin/python3"


def parse_release_file(text: str) -> Optional[str]:
    """Only the first line is the same on every release and with every vendor."""
    line = text.lstrip().partition("\n")[0]
    major, revision = capture(r"^#?\s*R(\d+)\b", line), capture(r"\bREVISION:\s*(\d+(?:\.\d+)*)", line)
    return release(f"{major}.{revision}", 3) if major and revision else None


def _jetpacks(l4t: Finding, packages: Packages) -> Iterator[Finding]:
    # The meta-package is optional, and can lag behind L4T or run ahead of it.
    yield Finding(JETPACK_OF_L4T.get(l4t.value or ""), l4t.origin)
    for name in ("nvidia-jetpack", "nvidia-jetpack-runtime"):
        if name in packages:
            yield Finding(capture(r"\A(\d+(?:\.\d+)+)", packages[name].version), f"dpkg:{name}")


def _os_field(root: Root, key: str, lsb_key: str) -> Finding:
    keys = (("/etc/os-release", key), ("/usr/lib/os-release", key), ("/etc/lsb-release", lsb_key))
    return first(
        Finding(capture(rf"""^[ \t]*{name.lower()}=["']?([\w.-]+)""", root.text(path).lower()), path)
        for path, name in keys
    )


def _pythons(root: Root, packages: Packages) -> Iterator[Finding]:
    if root.is_file(PYTHON):
        yield Finding(capture(r"/python(3\.\d+)m?$", root.canonical(PYTHON)), PYTHON)
    yield packaged(packages, r"python3(-minimal)?", 2)


def _findings(root: Root, context: str) -> Dict[str, Finding]:
    packages = dpkg_status.installed(root)
    l4t = first(
        [Finding(parse_release_file(root.text(RELEASE_FILE)), RELEASE_FILE), packaged(packages, "nvidia-l4t-core", 3)]
    )
    arch = first([Finding(packages["dpkg"].architecture, "dpkg:dpkg")]) if "dpkg" in packages else UNKNOWN
    return {
        "l4t": l4t,
        "jetpack": first(_jetpacks(l4t, packages)),
        **l4t_board.identify(root, own_kernel=not contexts.shows_build_host(root, context)),
        **l4t_libraries.find(root, packages, arch.value),
        "arch": arch,
        "os": _os_field(root, "ID", "DISTRIB_ID"),
        "os_version": _os_field(root, "VERSION_ID", "DISTRIB_RELEASE"),
        "os_codename": _os_field(root, "VERSION_CODENAME", "DISTRIB_CODENAME"),
        "python": first(_pythons(root, packages)),
    }


def detect(root: Root) -> Dict[str, Any]:
    if not root.is_dir("/"):
        raise JetforgeError(f"{root.path} is not a folder. Give the folder that holds the root's etc and usr.")
    context = contexts.of(root)
    found = _findings(root, context)
    soc = found["soc"]
    origins = {name: finding.origin for name, finding in {**found, "sm": soc}.items() if finding.value}
    return {
        **{name: finding.value for name, finding in found.items()},
        "sm": sm_of(soc.value, found["cuda"].value) if soc.value else None,
        "context": context,
        "memory_bytes": resources.total_memory(),
        "cores": resources.cores(),
        "swap_bytes": resources.disk_swap(),
        "zram_bytes": resources.zram_swap(),
        "origins": origins,
    }
