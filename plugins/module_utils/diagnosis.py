"""Finds the first real error in a build's log, and its remedy."""

import collections
import re
from typing import Deque, Iterable, List, Optional

ERROR = re.compile(
    r"\b(?:fatal )?error(?: #[\w-]+)? ?: |\bfatal +: |undefined reference to|cannot find -l|^CMake Error|\*\*\* "
    r"|No space left on device|: (?:command )?not found$",
    re.IGNORECASE,
)
FOLLOWING_LINES = 3
LAST_LINES = 8
REMEDIES = (
    (
        r"No space left on device|Disk quota exceeded",
        "The disk is full. Free some space and run again: the build resumes. jetson_build_dir can name a larger disk.",
    ),
    (
        r"Killed|[Oo]ut of memory|virtual memory exhausted|Cannot allocate memory",
        "The compiler was killed for lack of memory. Stop other programs, add swap (swap_size), "
        "or name a larger host in jetson_builders.",
    ),
    (
        r"Unsupported gpu architecture",
        "This nvcc cannot compile for that sm. Check jetson_sm and jetson_soc, or install the board's own CUDA.",
    ),
    (
        r"([\w./+-]+\.(?:h|hh|hpp|cuh)): No such file",
        "The header {0} is missing. Install the -dev package that has it on the builder (`apt-file search {0}`).",
    ),
)


def first_error(lines: Iterable[str]) -> List[str]:
    """The first error with the lines that explain it or, where none is recognised, the end of the log."""
    last: Deque[str] = collections.deque(maxlen=LAST_LINES)
    found: List[str] = []
    for line in lines:
        text = line.rstrip()[:500]
        if found or (ERROR.search(text) and " warning: " not in text):
            found.append(text)
        if len(found) > FOLLOWING_LINES:
            break
        last.append(text)
    return found or list(last)


def remedy(text: str) -> Optional[str]:
    for pattern, advice in REMEDIES:
        match = re.search(pattern, text)
        if match:
            return advice.format(*match.groups())
    return None
