"""The role's variables, checked before anything is written."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ...module_utils import sizes
from ...module_utils.errors import JetforgeError
from . import account, output

# Leaves room, in a label of 63, for a hyphen and the board's number.
HOSTNAME = re.compile(r"[a-z0-9]([a-z0-9-]{0,40}[a-z0-9])?")

Lookup = Callable[[str], Any]


@dataclass(frozen=True)
class Settings:
    base: Path
    output: Path
    account: account.Account | None
    hostname: str
    swap: dict[str, Any] | None
    soc: str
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


def _path(value: object) -> Path:
    return Path(str(value)).expanduser().resolve()


def _paths(get: Lookup) -> tuple[Path, Path]:
    if not get("image_base"):
        raise JetforgeError("Set image_base to NVIDIA's image, a dump of a card, or a Linux_for_Tegra/rootfs folder.")
    base = _path(get("image_base"))
    if not base.exists():
        raise JetforgeError(f"image_base: there is no {base}.")
    result = _path(get("image_output")) if get("image_output") else base
    names_image = result.suffix.lower() in output.COMPRESSORS
    if base.is_dir():
        if result != base and (names_image or result.is_relative_to(base)):
            raise JetforgeError(
                f"{base} is a folder, which NVIDIA's flashing tools make an image of. Set image_output to a new "
                "folder outside it, or leave it unset to change the folder itself."
            )
    elif not get("image_output") or not names_image or result.is_dir():
        raise JetforgeError("Set image_output to a file name that ends in .img.xz, .img.gz or .img.")
    elif result.exists() and result.samefile(base):
        raise JetforgeError("image_output is image_base itself, and a base is never written to. Choose another name.")
    return base, result


def _size(get: Lookup, name: str) -> int:
    try:
        return sizes.parse(get(name))
    except JetforgeError as error:
        raise JetforgeError(f"{name}: {error}") from error


def _choice(get: Lookup, name: str, choices: range | tuple[int, ...]) -> int:
    if str(get(name)) not in map(str, choices):
        raise JetforgeError(f"{name} must be one of {', '.join(map(str, choices))}.")
    return int(get(name))


def _swap(get: Lookup) -> dict[str, Any] | None:
    if get("swap_state") == "absent":
        return None
    path, size = str(get("swap_path")), _size(get, "swap_size")
    if not path.startswith("/") or size < 1 << 20:
        raise JetforgeError("swap_path must be absolute and swap_size 1M or more. For no swap, set swap_state=absent.")
    return {"path": path, "size_bytes": size, "zram": get("swap_zram")}


def _patterns(value: str | list[str] | None) -> list[str]:
    patterns = [value] if value and isinstance(value, str) else [str(pattern) for pattern in value or []]
    for pattern in patterns:
        if not pattern.startswith("/") or not pattern.strip("/*"):
            raise JetforgeError(f"image_remove: '{pattern}' must name something below /, as the image sees it.")
    return patterns


def read(get: Lookup) -> Settings:
    base, result = _paths(get)
    hostname = str(get("image_hostname")).lower()
    if not HOSTNAME.fullmatch(hostname):
        raise JetforgeError(f"image_hostname '{hostname}' must be at most 42 letters, digits and inner hyphens.")
    return Settings(
        base=base,
        output=result,
        account=account.wanted(str(get("image_user")), get("image_ssh_keys"), get("image_password_hash")),
        hostname=hostname,
        swap=_swap(get),
        soc=str(get("jetson_soc") or "").lower(),
        work_space=None if get("image_work_space") == "auto" else _size(get, "image_work_space"),
        free_space=_size(get, "image_free_space"),
        card_gb=_choice(get, "image_card_gb", output.CARDS_GB) if get("image_card_gb") else None,
        level=_choice(get, "image_compression_level", range(1, 10)),
        remove=_patterns(get("image_remove")),
        repair=boolean(get("image_repair")),
        keep_work=boolean(get("image_keep_work")),
    )
