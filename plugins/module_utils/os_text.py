"""Carries non-ASCII names between Ansible, which speaks UTF-8, and a Python 3.6 under an ASCII locale."""

import os
from pathlib import Path


def to_path(text: str) -> Path:
    return Path(os.fsdecode(text.encode("utf-8", "surrogateescape")))


def readable(value: object) -> str:
    """Return a path, or a message that holds one, as text that can be sent to the controller."""
    return str(value).encode("utf-8", "surrogateescape").decode("utf-8", "replace")
