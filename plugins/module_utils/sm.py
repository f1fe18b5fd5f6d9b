"""CUDA compute capabilities, and nvcc's flags for them."""

import re
from typing import List

from .errors import JetforgeError

_SM = re.compile(r"(?:(?:sm|compute)[_-]?)?(1[0-9]|[2-9])\.?([0-9])")


def parse(value: object) -> int:
    """Return 53 for 53, 5.3, "5.3", "sm_53" or "compute_53"."""
    match = _SM.fullmatch(str(value).strip().lower())
    if not match:
        raise JetforgeError(f"'{value}' is not a compute capability. Write it as 53, '5.3' or 'sm_53'.")
    return int("".join(match.groups()))


def _parse_all(value: object) -> List[int]:
    if isinstance(value, str):
        value = re.findall(r"[^\s,;]+", value)
    items = value if isinstance(value, (list, tuple)) else [value]
    if not items:
        raise JetforgeError("No compute capability is given. Give at least one, such as 53.")
    return list(dict.fromkeys(parse(item) for item in items))


def gencode(value: object, ptx: bool = False) -> str:
    """Return the flags for one sm or several. `ptx` adds the highest one's PTX, which newer GPUs can compile."""
    sms = _parse_all(value)
    flags = [f"-gencode arch=compute_{sm},code=sm_{sm}" for sm in sms]
    if ptx:
        flags.append(f"-gencode arch=compute_{max(sms)},code=compute_{max(sms)}")
    return " ".join(flags)
