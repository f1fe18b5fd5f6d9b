"""What to mount over each of a root's programs: its x86 twin, or a script that chooses between the two."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from ..module_utils import files
from .native_tools import GCC_PARTS, TRIPLET, Tool
from .sandbox import SHARED, Sandbox

FILES = Path(__file__).with_name("native_files")
OWN_USR = ("/usr", f"{SHARED}/own/usr")  # mounted first, so that it keeps the root's own programs in reach
PLUGIN = "liblto_plugin.so"

Bind = tuple[str, str]


def header_folders(box: Sandbox, driver: str, language: str) -> str:
    argv = [driver, "-E", "-v", "-x", language, "/dev/null"]
    report = os.fsdecode(box.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).stderr)
    return ":".join(re.findall(r"^ (/.*)", report.partition("<...>")[2].partition("End of")[0], re.MULTILINE))


class Binder:
    def __init__(self, box: Sandbox, toolchain: Mapping[str, str]) -> None:
        self.box, self.toolchain, self.shared = box, toolchain, Path(box.shared)
        self.gcc = box.root.canonical(toolchain["gcc"]).rsplit("-", 1)[-1]
        (self.shared / "own/usr").mkdir(parents=True, exist_ok=True)

    def own_parts(self) -> list[str]:
        folders = [f"/usr/{kind}/gcc/{TRIPLET}/{self.gcc}" for kind in ("lib", "libexec")]
        return [f"{folder}/{name}" for folder in folders for name in self.box.root.names(folder)]

    def script(self, template: str, name: str, target: str, **settings: str) -> str:
        settings |= {"x86": f"{SHARED}/bin/{name}", "own": f"{SHARED}/own{target}"}
        head = "".join(f"{key}={shlex.quote(value)}\n" for key, value in settings.items())
        text = f"#!{SHARED}/bin/bash -p\n{head}{(FILES / template).read_text()}".encode()
        inner = f"scripts/{self.gcc}/{name}"
        # Replacing the file would unmount it in a build that is running.
        if not (self.shared / inner).exists():
            files.write(self.shared / inner, text, 0o755)
        return f"{SHARED}/{inner}"

    def gcc_settings(self) -> dict[str, str]:
        """Give the cross compiler the root's own start files, libraries and headers."""
        folder = self.shared / f"lib/gcc-cross/{TRIPLET}/{self.gcc}"
        folder.mkdir(parents=True, exist_ok=True)
        for part in map(Path, self.own_parts()):
            link = folder / part.name
            if part.suffix in (".o", ".a", ".so", ".spec") and part.name not in GCC_PARTS and not link.is_symlink():
                link.symlink_to(part)
        return {
            "c_headers": header_folders(self.box, self.toolchain["gcc"], "c"),
            "cxx_headers": header_folders(self.box, self.toolchain["g++"], "c++"),
        }

    def binds(self, tool: Tool) -> list[Bind]:
        covered = {name: target for name, target in tool.programs.items() if target}
        if tool.name == "gcc":
            settings = self.gcc_settings()
            return [(self.script("gcc.sh", name, target, **settings), target) for name, target in covered.items()]
        return [(self.source(name, target), target) for name, target in covered.items()]

    def source(self, name: str, target: str) -> str:
        if name == "cmake":
            return self.script("cmake.sh", name, target)
        if name.endswith("ld.bfd"):
            plugin = next((part for part in self.own_parts() if part.endswith(PLUGIN)), "")
            return self.script("ld.sh", name, target, x86_plugin=f"{SHARED}/*/{PLUGIN}", own_plugin=plugin)
        return f"{SHARED}/bin/{name}"
