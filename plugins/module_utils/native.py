"""Puts x86 builds of a root's tools over its own, for one process and its children.

The controller (plugin_utils/native.py) chooses the tools and compares them. To do so it runs this file in the root as
a program, which is why it imports nothing from the collection.
"""

import ctypes
import json
import os
import sys
from typing import Any, List, Mapping, Sequence

CLONE_NEWNS = 0x20000
MS_BIND = 0x1000
MS_REC_PRIVATE = 0x44000
MNT_DETACH = 2


def bind(binds: Sequence[Sequence[str]]) -> None:
    """Move to a private mount namespace, and there mount each source on its target: all of them or none."""
    libc = ctypes.CDLL(None, use_errno=True)

    def check(status: int, path: str) -> None:
        if status:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)

    check(libc.unshare(CLONE_NEWNS), "/")
    check(libc.mount(None, b"/", None, ctypes.c_ulong(MS_REC_PRIVATE), None), "/")
    done: List[bytes] = []
    try:
        for source, target in binds:
            check(libc.mount(source.encode(), target.encode(), None, ctypes.c_ulong(MS_BIND), None), target)
            done.append(target.encode())
    except OSError:
        for point in reversed(done):
            libc.umount2(point, MNT_DETACH)
        raise


def enter(provided: Mapping[str, Any]) -> List[str]:
    """Use what the controller provided, and return notes for the user. On trouble the build is only slower."""
    try:
        if provided.get("binds"):
            bind(provided["binds"])
    except OSError as error:
        return [f"The x86 tools could not be mounted ({error}), so this build is emulated."]
    return []


if __name__ == "__main__":
    bind(json.loads(sys.argv[1]))
    os.execvp(sys.argv[2], sys.argv[2:])
