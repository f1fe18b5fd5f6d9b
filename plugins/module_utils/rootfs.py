"""Reads a root file system as its own kernel would, and runs nothing from it."""

import os
import re
from pathlib import Path
from typing import List, Match, Optional, Union

from .errors import JetforgeError

MOST_LINKS = 40  # the kernel's own limit


class Root:
    """A folder that stands for `/`. To the readers, what cannot be read is absent."""

    def __init__(self, path: Union[str, Path] = "/") -> None:
        self.path = Path(os.path.realpath(str(path)))

    def canonical(self, inner: str) -> str:
        """Return the path without links, as seen from inside. Neither a link nor `..` leaves the root."""
        done: List[str] = []
        pending = inner.split("/")[::-1]
        links = 0
        while pending:
            name = pending.pop()
            if name == "..":
                del done[-1:]
            elif name not in ("", "."):
                try:
                    target = os.readlink(str(self.path.joinpath(*done, name)))
                except OSError:
                    done.append(name)
                    continue
                links += 1
                if links > MOST_LINKS:
                    raise JetforgeError(f"The links at {inner} in {self.path} form a loop.")
                if target.startswith("/"):
                    done = []
                pending += target.split("/")[::-1]
        return "/" + "/".join(done)

    def resolve(self, inner: str) -> Path:
        """Return where a path of the root is to be found from outside."""
        return self.path / self.canonical(inner)[1:]

    def is_file(self, inner: str) -> bool:
        try:
            return self.resolve(inner).is_file()
        except (OSError, JetforgeError):
            return False

    def is_dir(self, inner: str) -> bool:
        try:
            return self.resolve(inner).is_dir()
        except (OSError, JetforgeError):
            return False

    def names(self, folder: str) -> List[str]:
        try:
            return sorted(os.listdir(str(self.resolve(folder))))  # noqa: PTH208
        except (OSError, JetforgeError):
            return []

    def matches(self, folder: str, pattern: str) -> List[Match[str]]:
        """Match a regular expression against each whole name in a folder."""
        return [match for match in map(re.compile(pattern).fullmatch, self.names(folder)) if match]

    def read_bytes(self, inner: str) -> Optional[bytes]:
        try:
            path = self.resolve(inner)
            return path.read_bytes() if path.is_file() else None  # a FIFO would never answer
        except (OSError, JetforgeError):
            return None

    def text(self, inner: str) -> str:
        """Return a file's text with no BOM and with LF line ends; "" where there is no such file."""
        return (self.read_bytes(inner) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


LIVE = Root("/")
