"""What is known of Jetson SoCs, modules and releases."""

from typing import NamedTuple, Optional, Tuple

from .errors import JetforgeError


class Soc(NamedTuple):
    family: str
    sm: int
    chip_id: int
    compatible: Tuple[str, ...]  # device-tree entries, after "nvidia,"
    boards: Tuple[str, ...]  # the first half of its modules' part numbers
    model: str  # a regular expression for the device tree's model, in lower case


SOCS = {
    "t210": Soc("Nano, TX1", 53, 0x21, ("tegra210",), ("2180", "3448"), r"jetson[ _-](nano|tx1)"),
    "t186": Soc("TX2", 62, 0x18, ("tegra186",), ("3310", "3489", "3636"), r"tx2|^(quill|storm|lightning|lanai-3636)$"),
    "t194": Soc("Xavier", 72, 0x19, ("tegra194",), ("2888", "3668"), r"xavier|^jetson-agx$"),
    "t234": Soc("Orin", 87, 0x23, ("tegra234", "tegra23x"), ("3701", "3767"), r"\borin\b"),
    "t264": Soc("Thor", 110, 0x26, ("tegra264", "tegra26x"), ("3834",), r"\bthor\b"),
}

# Device-tree entries that name a module by its code name or by its developer kit's number.
MODULE_ALIASES = {
    "jetson-cv": "p2180-1000",
    "p2371-2180": "p2180-1000",
    "p3450-0000": "p3448-0000",
    "p3450-0002": "p3448-0002",
    "jetson-nano-2gb": "p3448-0003",
    "quill": "p3310-1000",
    "p2771-0000": "p3310-1000",
    "storm": "p3489-0000",
    "lightning": "p3489-0888",
    "p2771-0888": "p3489-0888",
    "p2972-0000": "p2888-0001",
    "p2972-0006": "p2888-0006",
    "galen-industrial": "p2888-0008",
    "jetson-xavier-industrial": "p2888-0008",
}

# Modules that NVIDIA numbers in two ways.
MODULE_SYNONYMS = {"p3489-1000": "p3489-0000", "p3489-0080": "p3489-0888"}

# Other SKUs of the same board boot with these modules' device trees.
SHARED_TREES = ("p2888-0001", "p3701-0000")

JETPACK_OF_L4T = {
    "28.1.0": "3.1",
    "28.2.0": "3.2",
    "28.2.1": "3.3",
    "28.3.0": "3.3",
    "28.3.1": "3.3.1",
    "28.3.2": "3.3.2",
    "28.4.0": "3.3.3",
    "28.5.0": "3.3.4",
    "31.0.1": "4.0",
    "31.0.2": "4.1",
    "31.1.0": "4.1.1",
    "32.1.0": "4.2",
    "32.2.0": "4.2.1",
    "32.2.1": "4.2.2",
    "32.2.3": "4.2.3",
    "32.3.1": "4.3",
    "32.4.2": "4.4 DP",
    "32.4.3": "4.4",
    "32.4.4": "4.4.1",
    "32.5.0": "4.5",
    "32.5.1": "4.5.1",
    "32.5.2": "4.5.1",
    "32.6.1": "4.6",
    "32.7.1": "4.6.1",
    "32.7.2": "4.6.2",
    "32.7.3": "4.6.3",
    "32.7.4": "4.6.4",
    "32.7.5": "4.6.5",
    "32.7.6": "4.6.6",
    "34.0.1": "5.0 PRE-DP",
    "34.1.0": "5.0 DP",
    "34.1.1": "5.0.1 DP",
    "35.1.0": "5.0.2",
    "35.2.1": "5.1",
    "35.3.0": "5.1.1 PRE",
    "35.3.1": "5.1.1",
    "35.4.1": "5.1.2",
    "35.5.0": "5.1.3",
    "35.6.0": "5.1.4",
    "35.6.1": "5.1.5",
    "35.6.2": "5.1.5",
    "35.6.3": "5.1.5",
    "35.6.4": "5.1.6",
    "35.6.5": "5.1.7",
    "36.0.0": "6.0 EA",
    "36.2.0": "6.0 DP",
    "36.3.0": "6.0",
    "36.4.0": "6.1",
    "36.4.2": "6.1",
    "36.4.3": "6.2",
    "36.4.4": "6.2.1",
    "36.4.7": "6.2.1",
    "36.5.0": "6.2.2",
    "36.5.2": "6.2.3",
    "38.1.0": "7.0 EA",
    "38.2.0": "7.0",
    "38.2.1": "7.0",
    "38.2.2": "7.0",
    "38.4.0": "7.1",
    "39.0.0": "7.2 EA",
    "39.2.0": "7.2",
    "39.2.1": "7.2.1",
}


def _major(version: str) -> int:
    return int(version.split(".")[0])


def sm_of(soc: str, cuda: Optional[str]) -> Optional[int]:
    if soc == "t264" and cuda and _major(cuda) < 13:
        return 101  # CUDA 13.0 renumbered Thor
    return SOCS[soc].sm if soc in SOCS else None


def apt_soc(soc: str, l4t: Optional[str]) -> str:
    """Return what stands for `<SOC>` in the address of NVIDIA's apt repository."""
    if soc not in SOCS:
        raise JetforgeError(f"{soc} is not a known SoC. Choose one of {', '.join(SOCS)}.")
    return "som" if soc == "t264" or (l4t and _major(l4t) >= 38) else soc
