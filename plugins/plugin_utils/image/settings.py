"""The role's variables, checked before anything is written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils import sizes
from ...module_utils.errors import JetforgeError
from ..board import named_soc
from . import account, output

# Leaves room, in a label of 63, for a hyphen and the board's number.
HOSTNAME = re.compile(r"[a-z0-9]([a-z0-9-]{0,40}[a-z0-9])?")

Variables = Mapping[str, Any]


@dataclass(frozen=True)
class Settings:
    base: Path
    output: Path
    account: account.Account | None
    hostname: str
    swap: dict[str, Any] | None
    soc: str | None
    work_space: int | None
    free_space: int
    card_gb: int | None
    level: int
    remove: list[str]
    repair: bool
    keep_work: bool

    @property
    def is_folder(self) -> bool:
        return self.base.is_dir()

    def beside(self, suffix: str) -> Path:
        return self.output.with_name(self.output.name + suffix)


def _path(value: str) -> Path:
    return Path(value).expanduser().resolve()


def _paths(given: Variables) -> tuple[Path, Path]:
    if not given["image_base"]:
        raise JetforgeError("Set image_base to NVIDIA's image, a dump of a card, or a Linux_for_Tegra/rootfs folder.")
    base = _path(given["image_base"])
    if not base.exists():
        raise JetforgeError(f"image_base: there is no {base}.")
    result = _path(given["image_output"]) if given["image_output"] else base
    names_image = result.suffix.lower() in output.COMPRESSORS
    if base.is_dir():
        if result != base and (names_image or result.is_relative_to(base)):
            raise JetforgeError(
                f"{base} is a folder, which NVIDIA's flashing tools make an image of. Set image_output to a new "
                "folder outside it, or leave it unset to change the folder itself."
            )
    elif not given["image_output"] or not names_image or result.is_dir():
        raise JetforgeError("Set image_output to a file name that ends in .img.xz, .img.gz or .img.")
    elif result.exists() and result.samefile(base):
        raise JetforgeError("image_output is image_base itself, and a base is never written to. Choose another name.")
    return base, result


def _size(given: Variables, name: str) -> int:
    try:
        return sizes.parse(given[name])
    except JetforgeError as error:
        raise JetforgeError(f"{name}: {error}") from error


def _choice(given: Variables, name: str, choices: range | tuple[int, ...]) -> int:
    if given[name] not in choices:
        raise JetforgeError(f"{name} must be one of {', '.join(map(str, choices))}.")
    return int(given[name])


def _swap(given: Variables) -> dict[str, Any] | None:
    if given["swap_state"] == "absent":
        return None
    path, size = given["swap_path"], _size(given, "swap_size")
    if not path.startswith("/") or size < 1 << 20:
        raise JetforgeError("swap_path must be absolute and swap_size 1M or more. For no swap, set swap_state=absent.")
    return {"path": path, "size_bytes": size, "zram": given["swap_zram"]}


def _patterns(patterns: list[str]) -> list[str]:
    for pattern in patterns:
        if not pattern.startswith("/") or not pattern.strip("/*"):
            raise JetforgeError(f"image_remove: '{pattern}' must name something below /, as the image sees it.")
    return patterns


def read(given: Variables) -> Settings:
    base, result = _paths(given)
    hostname = given["image_hostname"].lower()
    if not HOSTNAME.fullmatch(hostname):
        raise JetforgeError(f"image_hostname '{hostname}' must be at most 42 letters, digits and inner hyphens.")
    return Settings(
        base=base,
        output=result,
        account=account.wanted(given["image_user"], given["image_ssh_keys"], given["image_password_hash"]),
        hostname=hostname,
        swap=_swap(given),
        soc=named_soc(given["jetson_soc"]),
        work_space=None if given["image_work_space"] == "auto" else _size(given, "image_work_space"),
        free_space=_size(given, "image_free_space"),
        card_gb=_choice(given, "image_card_gb", output.CARDS_GB) if given["image_card_gb"] else None,
        level=_choice(given, "image_compression_level", range(1, 10)),
        remove=_patterns(given["image_remove"]),
        repair=given["image_repair"],
        keep_work=given["image_keep_work"],
    )
