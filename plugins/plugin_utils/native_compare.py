"""Builds the samples in a root with its own tools and with x86 ones, and compares what comes out."""

import functools
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path

from ..module_utils import native
from ..module_utils.errors import JetforgeError
from . import machine_code
from .native_binds import FILES, OWN_USR, Bind
from .sandbox import Sandbox

# Every trial builds at the same path, because nvcc derives names from it.
WORK = "/run/jetforge/samples"


def run_with(box: Sandbox, binds: Sequence[Bind], argv: Sequence[str]) -> "subprocess.CompletedProcess[bytes]":
    """Run a program in the root as a build would see it."""
    program = ["python3", "-ISc", Path(native.__file__).read_text(), json.dumps(binds)]
    return box.run([*program, *argv], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)


def build_samples(box: Sandbox, binds: Sequence[Bind], settings: Mapping[str, str]) -> dict[str, bytes]:
    box.root.resolve(WORK).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=box.root.resolve("/tmp")) as name:
        for sample in FILES.glob("sample.*"):
            shutil.copy(sample, name)
        script = f"cd {WORK} && . ./sample.sh"
        argv = ["env", *(f"{key}={value}" for key, value in settings.items()), "/bin/sh", "-c", script]
        result = run_with(box, [(f"/tmp/{Path(name).name}", WORK), OWN_USR, *binds], argv)
        if result.returncode:
            complaint = " ".join(os.fsdecode(result.stderr).split())[-300:] or f"status {result.returncode}"
            raise JetforgeError(f"the samples do not build {'with it' if binds else 'in this root'} ({complaint})")
        return {path.name: path.read_bytes() for path in Path(name, "out").iterdir()}


class Comparison:
    def __init__(self, box: Sandbox, settings: Mapping[str, str], pool: Executor) -> None:
        self.box, self.settings = box, settings
        # The slow half, which may be started before the tools have been fetched.
        self.emulated = functools.cache(lambda: pool.submit(build_samples, box, [], settings))

    def fault(self, binds: Sequence[Bind]) -> str:
        emulated = self.emulated()
        try:
            outputs = build_samples(self.box, binds, self.settings)
        except JetforgeError as error:
            emulated.result()
            return str(error)
        for name, expected in sorted(emulated.result().items()):
            if parts := machine_code.differences(expected, outputs.get(name, b"")):
                return f"its x86 build changes the sample {name} ({', '.join(parts)})"
        return ""

    def rejections(self, tools: Mapping[str, Sequence[Bind]]) -> dict[str, str]:
        """Return the tools that change the samples, each with the reason. The rest passed together."""
        accepted: list[str] = []

        def sift(names: list[str]) -> dict[str, str]:
            reason = self.fault([bind for name in (*accepted, *names) for bind in tools[name]])
            if not reason:
                accepted.extend(names)
                return {}
            half = len(names) // 2
            return sift(names[:half]) | sift(names[half:]) if half else dict.fromkeys(names, reason)

        return sift(list(tools))
