"""Makes a build's source tree: unpacked and edited."""

import base64
import re
import shutil
from pathlib import Path
from typing import Any, Dict, List

from . import commands, makefile, patching
from .errors import JetforgeError


def empty(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(str(folder))
    folder.mkdir()
    return folder


def unpack(tree: Path, archives: Path, sources: List[Dict[str, str]]) -> None:
    empty(tree)
    for source in sources:
        into = tree / source["into"]
        into.mkdir(parents=True, exist_ok=True)
        commands.run(["tar", "--extract", "--gzip", "--no-same-owner", "-f", archives / source["name"], "-C", into])


def edit(tree: Path, recipe: Dict[str, Any], role_files: Dict[str, str]) -> None:
    for name in recipe["own_files"]:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(base64.b64decode(role_files[name]))
    series = [patching.Patch(name, base64.b64decode(role_files[name])) for name in recipe["patches"]]
    if series:
        patching.converge(series, tree)
    for change in recipe["substitutions"]:
        substitute(tree / change["file"], change["pattern"], change["replacement"], change["count"])
    for change in recipe["makefile_vars"]:
        path = tree / change["file"]
        path.write_bytes(makefile.assign(path.read_bytes(), change["variables"]))


def substitute(path: Path, pattern: str, replacement: str, count: int) -> None:
    content, found = re.subn(pattern.encode(), lambda _: replacement.encode(), path.read_bytes(), flags=re.MULTILINE)
    if found != count:
        raise JetforgeError(f"{path.name} has {found} matches of {pattern}, where the recipe expects {count}.")
    path.write_bytes(content)
