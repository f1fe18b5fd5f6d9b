"""Runs at the start of each module in a root host, so that Ansible's sources are compiled once a run.

A module is a zip of sources, which Python never caches, and under qemu compiling them is most of a task's time.
Before Python 3.8 zipimport is C, and this does nothing.
"""

import contextlib
import marshal
import os
import sys
import zipimport
from typing import Any

FOLDER = "/run/jetforge/bytecode"
compile_source: Any = getattr(zipimport, "_compile_source", None)


# pathlib would take longer to import than this saves on some files.
def remembered(pathname: str, source: bytes, *more: Any) -> Any:
    entry = f"{FOLDER}/{sys.implementation.cache_tag}-{pathname.rpartition('.zip/')[2].replace('/', '.')}"
    with contextlib.suppress(OSError), open(entry, "rb") as stream:  # noqa: PTH123
        known, code = marshal.loads(stream.read())
        if known == source:
            return code
    code = compile_source(pathname, source, *more)
    with contextlib.suppress(OSError):  # only root may write there
        os.makedirs(FOLDER, 0o755, exist_ok=True)  # noqa: PTH103
        with open(f"{entry}.{os.getpid()}", "wb") as scratch:  # noqa: PTH123
            scratch.write(marshal.dumps((source, code)))
        os.replace(scratch.name, entry)  # noqa: PTH105
    return code


if compile_source and __name__ == "__main__":
    zipimport._compile_source = remembered  # type: ignore[attr-defined]
