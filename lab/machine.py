"""The machine that hosts the lab: its packages, its cache and its arm64 emulation."""

import contextlib
import fcntl
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("JETFORGE_LAB", "/var/cache/jetforge-lab"))
BINFMT = Path("/proc/sys/fs/binfmt_misc")
QEMU_ENTRY = Path("/usr/lib/binfmt.d/qemu-aarch64.conf")
EMULATED = platform.machine() != "aarch64"
AARCH64 = b"\xb7\0"  # in an ELF header


def say(text: str) -> None:
    print(f"lab: {text}", file=sys.stderr, flush=True)


def run(*argv: str | Path, **options: Any) -> str:
    """Return the output of a program that must succeed; show it all if it does not."""
    result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False, **options)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, argv))} failed:\n{result.stdout[-4000:]}{result.stderr[-4000:]}")
    return str(result.stdout)


@contextlib.contextmanager
def exclusive(name: str) -> Iterator[None]:
    (CACHE / "locks").mkdir(parents=True, exist_ok=True)
    with (CACHE / "locks" / name).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def require(*packages: str) -> None:
    """Install those of this machine's packages that are missing."""
    with exclusive("apt"):
        listing = run("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n").splitlines()
        missing = [name for name in packages if f"installed {name}" not in listing]
        if missing:
            say(f"installing {', '.join(missing)} on this machine")
            # A dead third-party repository fails the update, but need not fail the install.
            subprocess.run(["apt-get", "update"], capture_output=True, check=False)
            environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
            run("apt-get", "install", "--yes", "--no-install-recommends", *missing, env=environment)


def delete(folder: Path) -> None:
    """Delete a tree, unless something is mounted in it."""
    for line in Path("/proc/self/mounts").read_text().splitlines():
        point = Path(line.split()[1].replace("\\040", " "))
        if point.is_relative_to(folder.resolve()):
            raise RuntimeError(f"{point} is mounted, so {folder} was not deleted")
    if folder.exists():
        shutil.rmtree(folder)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """Return a folder of the cache, which `make` fills the first time."""
    folder = CACHE / name
    with exclusive(name.replace("/", "-")):
        if not folder.exists():
            scratch = folder.with_name(f"{folder.name}.part")
            delete(scratch)
            scratch.mkdir(parents=True)
            make(scratch)
            scratch.rename(folder)
    return folder


def emulate() -> None:
    """Let this machine run arm64 programs."""
    if not EMULATED:
        return
    require("qemu-user-static")
    if not (BINFMT / "register").exists():
        run("mount", "-t", "binfmt_misc", "binfmt_misc", BINFMT)
    if not (BINFMT / "qemu-aarch64").exists():
        say("registering qemu for arm64 programs")
        (BINFMT / "register").write_text(QEMU_ENTRY.read_text().strip())


def allow_setuid(program: Path) -> None:
    """Let one arm64 program gain root. The `C` flag on qemu's own entry would let every setuid one do so."""
    header = program.read_bytes()[:128]
    name = f"jetforge-lab-{hashlib.sha256(header).hexdigest()[:12]}"
    with exclusive("binfmt"):
        if EMULATED and header[18:20] == AARCH64 and not (BINFMT / name).exists():
            interpreter = QEMU_ENTRY.read_text().split(":")[-2]
            magic = "".join(f"\\x{byte:02x}" for byte in header)
            (BINFMT / "register").write_text(f":{name}:M::{magic}::{interpreter}:POCF")


def forbid_setuid() -> None:
    for entry in BINFMT.glob("jetforge-lab-*"):
        entry.write_text("-1")
