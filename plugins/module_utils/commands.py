"""Runs other programs."""

import os
import subprocess
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

from .errors import JetforgeError

Argument = Union[str, Path]


def attempt(
    argv: Sequence[Argument],
    cwd: Optional[Path] = None,
    env: Optional[Mapping[str, str]] = None,
    stdin: str = "",
) -> "subprocess.CompletedProcess[str]":
    """Run a program with untranslated messages, and `env` added to the environment."""
    try:
        return subprocess.run(
            [str(word) for word in argv],
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C", **(env or {})},
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise JetforgeError(f"Cannot run {argv[0]}: {error.strerror}.") from error


def run(
    argv: Sequence[Argument],
    cwd: Optional[Path] = None,
    env: Optional[Mapping[str, str]] = None,
    stdin: str = "",
) -> str:
    """Return the output of a program that must succeed."""
    result = attempt(argv, cwd, env, stdin)
    if result.returncode:
        raise JetforgeError(f"{argv[0]} failed: {(result.stderr or result.stdout).strip()}")
    return result.stdout
