"""Sizes as people type and read them. Units are powers of 1024, as memory is sold and as `free` counts."""

import re
from fractions import Fraction

from .errors import JetforgeError

_PREFIXES = "KMGT"
_SIZE = re.compile(r"(\d+(?:\.\d+)?|\.\d+)\s*(?:([KMGT])I?B?|(B|BYTES?))?", re.ASCII)


def parse(text: object) -> int:
    """Return the bytes in `4G`, `4GB`, `4 GiB`, `4096m` or `1.5G`."""
    match = _SIZE.fullmatch(" ".join(str(text).upper().split()))
    if not match:
        raise JetforgeError(f"'{text}' is not a size. Write a number and a unit, such as 4G, 1.5 GiB or 512M.")
    number, prefix, in_bytes = match.groups()
    if not prefix and not in_bytes:
        raise JetforgeError(f"The size {number} has no unit. Add one, as in {number}G or {number}M.")
    return int(Fraction(number) * (1 << 10 * (_PREFIXES.index(prefix) + 1) if prefix else 1))


def human(size: int) -> str:
    value, unit = float(size), "B"
    for prefix in _PREFIXES:
        if round(abs(value), 1) >= 1024:
            value, unit = value / 1024, f"{prefix}iB"
    return f"{round(value, 1):g} {unit}"
