"""Finds which SoC, module and model a root belongs to."""

import re
from typing import Dict, Iterable, Iterator, List, Optional

from .evidence import UNKNOWN, Finding, capture, first
from .l4t_tables import MODULE_ALIASES, MODULE_SYNONYMS, SHARED_TREES, SOCS
from .rootfs import Root

RELEASE_FILE = "/etc/nv_tegra_release"
BOOT_CONTROL = "/etc/nv_boot_control.conf"
APT_SOURCE = "/etc/apt/sources.list.d/nvidia-l4t-apt-source.list"
DEVICE_TREES = ("/proc/device-tree", "/sys/firmware/devicetree/base")
FUSE_CHIP_ID = "/sys/module/tegra_fuse/parameters/tegra_chip_id"
# Docker hides the device tree, so jetson-containers passes the model in.
CONTAINER_MODEL = "/tmp/nv_jetson_model"

_SOC_OF_BOARD = {board: name for name, soc in SOCS.items() for board in soc.boards}
_SOC_OF_CHIP = {soc.chip_id: name for name, soc in SOCS.items()}
_SOC_OF_COMPATIBLE = {entry: name for name, soc in SOCS.items() for entry in soc.compatible}


def _modules(text: str) -> List[str]:
    """Return the modules among the part numbers in a text, which also has carriers and cameras."""
    parts = re.findall(r"(?<![0-9])(?=([0-9]{4})-([0-9]{4})(?![0-9]))", text)
    names = (f"p{board}-{sku}" for board, sku in parts if board in _SOC_OF_BOARD)
    return sorted({MODULE_SYNONYMS.get(name, name) for name in names})


def _sole(values: List[str]) -> Optional[str]:
    return values[0] if len(values) == 1 else None


def _soc_of_module(module: Optional[str]) -> Optional[str]:
    return _SOC_OF_BOARD.get((module or "")[1:5])


def _soc_of_chip(chip_id: Optional[str], base: int) -> Optional[str]:
    return _SOC_OF_CHIP.get(int(chip_id, base)) if chip_id else None


def _soc_of_model(model: Optional[str]) -> Optional[str]:
    return _sole([name for name, soc in SOCS.items() if re.search(soc.model, (model or "").lower())])


class _Hardware:
    """What the kernel says. Where it is not the root's own kernel, it says nothing."""

    def __init__(self, root: Root, trusted: bool) -> None:
        self.root = root
        self.trusted = trusted
        self.tree = next((tree for tree in DEVICE_TREES if self.names(tree)), DEVICE_TREES[0])
        self.origin = f"{self.tree}/compatible"
        self.compatible = re.findall(r"nvidia,([^\0\s]+)", self.text(self.origin))

    def text(self, path: str) -> str:
        return self.root.text(path).strip("\0 \t\n") if self.trusted else ""

    def names(self, folder: str) -> List[str]:
        return self.root.names(folder) if self.trusted else []

    def model(self) -> Finding:
        return first(Finding(self.text(path), path) for path in (f"{self.tree}/model", CONTAINER_MODEL))

    def tree_modules(self) -> List[str]:
        aliased = [MODULE_ALIASES[entry] for entry in self.compatible if entry in MODULE_ALIASES]
        return _modules(" ".join(self.compatible)) or aliased[:1]

    def eeprom_module(self) -> Finding:
        """The boot loader copies the EEPROM's part numbers: into one property, or up to R32 into names."""
        ids, folder = f"{self.tree}/chosen/ids", f"{self.tree}/chosen/plugin-manager/ids"
        texts = {ids: self.text(ids), folder: " ".join(self.names(folder))}
        return first(Finding(_sole(_modules(text)), origin) for origin, text in texts.items())

    def source_file_module(self) -> Finding:
        path = f"{self.tree}/nvidia,dtsfilename"
        return Finding(_sole(_modules(self.text(path).rpartition("/")[2])), path)

    def socs(self) -> Iterator[Finding]:
        yield from (Finding(_SOC_OF_COMPATIBLE.get(entry), self.origin) for entry in self.compatible)
        yield from (Finding(_soc_of_module(module), self.origin) for module in self.tree_modules())
        buses = (f"/sys/devices/{name}" for name in self.names("/sys/devices") if name.startswith("soc"))
        for path in [FUSE_CHIP_ID, *(f"{bus}/soc_id" for bus in buses if self.text(f"{bus}/family") == "Tegra")]:
            yield Finding(_soc_of_chip(capture(r"\A(\d{1,3})\Z", self.text(path)), 10), path)

    def is_another_tegra(self) -> bool:
        tegras = [entry for entry in self.compatible if re.match(r"tegra[0-9]", entry)]
        return bool(tegras) and not any(entry in _SOC_OF_COMPATIBLE for entry in tegras)


def _installed_socs(root: Root, boot_control: str) -> Iterator[Finding]:
    yield Finding(_soc_of_chip(capture(r"^\s*TEGRA_CHIPID[ \t]+0[xX]([0-9a-fA-F]+)", boot_control), 16), BOOT_CONTROL)
    for key in ("TNSPEC", "COMPATIBLE_SPEC"):
        yield Finding(_SOC_OF_BOARD.get(capture(rf"^\s*{key}[ \t]+(\d{{4}})-", boot_control) or ""), BOOT_CONTROL)
    # The other BOARD values each cover several SoCs.
    yield Finding(capture(r"\A\s*#.*\bBOARD:\s*(t210)ref\b", root.text(RELEASE_FILE)), RELEASE_FILE)
    repositories = re.findall(r"^[ \t]*deb[^#\n]*/jetson/(t[0-9]+)\b", root.text(APT_SOURCE), re.MULTILINE)
    yield Finding(_sole(sorted(set(repositories) & set(SOCS))), APT_SOURCE)


def _flashed_module(boot_control: str) -> Finding:
    """TNSPEC starts board-fab-sku. COMPATIBLE_SPEC rewrites the SKU, so it is no use here."""
    spec = re.search(r"^\s*TNSPEC[ \t]+([0-9]{4})-[^-\n]*-([0-9]{4})\b", boot_control, re.MULTILINE)
    return Finding(_sole(_modules("-".join(spec.groups()))), BOOT_CONTROL) if spec else UNKNOWN


def _module_findings(hardware: _Hardware, flashed: Finding) -> Iterable[Finding]:
    yield hardware.eeprom_module()
    in_tree = hardware.tree_modules()
    if not in_tree:
        yield flashed
        yield hardware.source_file_module()
        return
    # A card can move to another board, so the flashed number counts only where the tree leaves the SKU open.
    open_sku = len(in_tree) > 1 or in_tree[0] in SHARED_TREES
    if open_sku and (flashed.value or "")[:5] == in_tree[0][:5]:
        yield flashed
    yield Finding(_sole(in_tree), hardware.origin)


def identify(root: Root, own_kernel: bool) -> Dict[str, Finding]:
    """Return the soc, module and model. /proc and /sys are read only if they are those of the root's `own_kernel`."""
    hardware = _Hardware(root, own_kernel)
    model = hardware.model()
    if hardware.is_another_tegra():
        return {"soc": UNKNOWN, "module": UNKNOWN, "model": model}
    boot_control = root.text(BOOT_CONTROL)
    modules = [found for found in _module_findings(hardware, _flashed_module(boot_control)) if found.value]
    soc = first(
        [
            *hardware.socs(),
            *_installed_socs(root, boot_control),
            *(Finding(_soc_of_module(found.value), found.origin) for found in modules),
            Finding(_soc_of_model(model.value), model.origin),
        ]
    )
    module = first(found for found in modules if _soc_of_module(found.value) == soc.value)
    return {"soc": soc, "module": module, "model": model}
