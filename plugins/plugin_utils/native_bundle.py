"""Packs one tool's x86 programs and libraries so that they run from SHARED, with no /lib64 in the root."""

import io
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..module_utils.errors import JetforgeError
from .native_tools import TRIPLET, Tool
from .sandbox import SHARED

LOADER = "ld-linux-x86-64.so.2"
# Strings that are replaced in place, so none may grow. The loader knows the length of its folder's name.
LOADER_PATH = (f"/lib64/{LOADER}", f"{SHARED}/ld.so")
EDITS = {
    "ld.so": ("/lib/x86_64-linux-gnu/", f"{SHARED}/lib/"),
    "bin/make": ("x86_64-pc-linux-gnu", TRIPLET),  # $(MAKE_HOST)
}


def is_elf(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def relocated(name: str, content: bytes) -> bytes:
    edits = [] if name == "ld.so" else [LOADER_PATH]
    for old, new in edits + ([EDITS[name]] if name in EDITS else []):
        content = content.replace(f"{old}\0".encode(), new.encode().ljust(len(old) + 1, b"\0"), 1)
    return content


def members(tool: Tool, tree: Path) -> Iterator[tuple[str, Path]]:
    """Yield the files of an unpacked package that the tool needs, each with its name under SHARED."""
    for path in sorted(tree.rglob("*")):
        inner = path.relative_to(tree).as_posix().removeprefix("usr/")
        if inner == f"lib/x86_64-linux-gnu/{path.name}" and ".so" in path.name:
            yield ("ld.so" if path.name == LOADER else f"lib/{path.name}"), path
        elif path.name in tool.programs and path.resolve().is_relative_to(tree) and path.is_file() and is_elf(path):
            # gcc finds its parts by their place beside it.
            yield (inner if "/gcc-cross/" in inner else f"bin/{path.name}"), path.resolve()


def pack(tool: Tool, trees: Iterable[Path], to: Path) -> None:
    chosen = dict(member for tree in trees for member in members(tool, tree.resolve()))
    if missing := set(tool.programs) - {Path(name).name for name in chosen}:
        raise JetforgeError(f"its x86 packages lack {', '.join(sorted(missing))}")
    with tarfile.open(to, "w") as bundle:
        for name, path in chosen.items():
            member = tarfile.TarInfo(name)
            member.mode = 0o755
            if path.is_symlink() and name != "ld.so":
                member.type, member.linkname = tarfile.SYMTYPE, path.readlink().name
                bundle.addfile(member)
            else:
                content = relocated(name, path.read_bytes())
                member.size = len(content)
                bundle.addfile(member, io.BytesIO(content))
