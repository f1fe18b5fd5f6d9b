"""The process that owns a root's sandbox. It outlives the controller just long enough to clear up.

It runs in a mount namespace of its own, so even its own sudden death leaves nothing mounted.
"""

import contextlib
import fcntl
import json
import os
import platform
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ..module_utils import files
from ..module_utils.commands import run
from ..module_utils.errors import JetforgeError
from ..module_utils.rootfs import Root
from .sandbox import ENVIRONMENT, SHARED, Partition, Sandbox

# On disk, because whole packages pass through a sandbox's /tmp.
HOME = Path("/var/cache/jetforge-rootfs")
OURS = "/run/jetforge"
MOUNT_POINTS = ("proc", "sys", "dev", "run", "tmp")
IMAGE_WAIT_S = 10
# Some builds of qemu crash on a static ldconfig, and not every time.
FIRST_PROCESS = """
for try in 1 2 3 4; do ldconfig --version > /dev/null || [ $? -lt 128 ] || { echo ldconfig crashed; exit; }; done
echo ready; read end
"""
# What every Jetson has. Configure scripts read /proc/cpuinfo, and older versions of qemu show them the real one.
CPU = "processor\t: {}\nFeatures\t: fp asimd aes pmull sha1 sha2 crc32\nCPU architecture: 8\n\n"
INSTALL_QEMU = (
    "this machine does not run the root's programs. Run: sudo apt-get install qemu-user-static && "
    "sudo systemctl restart systemd-binfmt (without systemd: sudo mount -t binfmt_misc none /proc/sys/fs/binfmt_misc; "
    "sudo cp /usr/lib/binfmt.d/qemu-aarch64.conf /proc/sys/fs/binfmt_misc/register)"
)
REPLACE_QEMU = (
    "this machine's qemu crashes on the root's ldconfig, so every package would fail to install. Run: "
    "sudo apt-get update && sudo apt-get install --only-upgrade qemu-user-static && "
    "sudo systemctl restart systemd-binfmt"
)


def try_lock(descriptor: int) -> bool:
    with contextlib.suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a folder that stays locked while it is in use, and clear those of keepers that were killed."""
    HOME.mkdir(0o700, exist_ok=True)
    with files.locked(HOME / "lock"):
        for folder in HOME.glob("scratch-*"):
            with contextlib.suppress(FileNotFoundError), (folder / "lock").open() as lock:
                if try_lock(lock.fileno()):
                    shutil.rmtree(folder)
        folder = Path(tempfile.mkdtemp(prefix="scratch-", dir=HOME))
        lock = (folder / "lock").open("w")
        fcntl.flock(lock, fcntl.LOCK_EX)
    with lock:
        try:
            yield folder
        finally:
            shutil.rmtree(folder)


@contextlib.contextmanager
def mounted(point: Path, *arguments: str | Path) -> Iterator[None]:
    run(["mount", *arguments, point])
    try:
        yield
    finally:
        run(["umount", "--lazy", point])


@contextlib.contextmanager
def mounted_image(image: Path, partition: Partition, point: Path) -> Iterator[None]:
    """Mount through a loop device that clears itself, and wait at the end until it has."""
    deadline = time.monotonic() + IMAGE_WAIT_S
    with image.open("r+b") as stream:
        # Mounting one file system twice would wreck it.
        while not try_lock(stream.fileno()) or run(["losetup", "--associated", image]):
            if time.monotonic() > deadline:
                raise JetforgeError("another run, or a loop device, is using this image.")
            time.sleep(0.1)
        options = f"loop,offset={partition.offset},sizelimit={partition.size}"
        try:
            with mounted(point, "-t", "ext4", "-o", options, image):
                yield
        finally:
            while run(["losetup", "--associated", image]):
                time.sleep(0.05)


@contextlib.contextmanager
def lent(root: Root, texts: dict[str, bytes]) -> Iterator[None]:
    """Show files in a root whose /run is ours, without writing them to it.

    A missing file has nothing to mount on. It becomes a link into /run, which means nothing on a booted board, and
    which the last run to leave the root removes, whichever made it.
    """
    links = {}
    users = os.open(root.path, os.O_RDONLY)
    fcntl.flock(users, fcntl.LOCK_SH)
    try:
        for inner, text in texts.items():
            folder, name = inner.rsplit("/", 1)
            ours, place = f"{OURS}/{name}", root.canonical(inner)
            links[root.resolve(folder) / name] = links[root.resolve(place)] = Path(ours)
            source = root.resolve(place if place.startswith("/run/") else ours)
            files.write(source, text, 0o755 if text.startswith(b"#!") else 0o644)
            if not root.is_file(inner):
                with contextlib.suppress(FileExistsError):
                    root.resolve(place).symlink_to(ours)
            elif root.resolve(inner) != source:
                run(["mount", "--bind", source, root.resolve(inner)])
        yield
    finally:
        fcntl.flock(users, fcntl.LOCK_UN)
        if try_lock(users):
            for link, target in links.items():
                if link.is_symlink() and link.readlink() == target:
                    link.unlink()
        os.close(users)


@contextlib.contextmanager
def furnished(root: Root, scratch: Path) -> Iterator[None]:
    if not root.is_file("/bin/sh"):
        raise JetforgeError("it has no /bin/sh, so it is not a root file system.")
    missing = [f"/{name}" for name in MOUNT_POINTS if root.canonical(name) != f"/{name}" or not root.is_dir(name)]
    if missing:
        raise JetforgeError(f"it needs a real folder at {', '.join(missing)}.")
    run(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", root.resolve("/run")])
    for folder in (root.resolve("/run/lock"), root.resolve("/run/shm"), scratch / "tmp"):
        folder.mkdir()
        folder.chmod(0o1777)
    (scratch / "shared").mkdir()
    files.write(root.resolve(f"{OURS}/unbooted"), b"")
    texts = {
        "/etc/resolv.conf": Root().read_bytes("/etc/resolv.conf") or b"",
        "/usr/sbin/policy-rc.d": b"#!/bin/sh\nexit 101\n",
    }
    with lent(root, texts):
        yield


def disguise(scratch: Path) -> list[str | Path]:
    """Return the arguments for bwrap that hide an x86 CPU."""
    if platform.machine() == "aarch64":
        return []
    (scratch / "cpuinfo").write_text("".join(map(CPU.format, range(os.cpu_count() or 1))))
    return ["--ro-bind", scratch / "cpuinfo", "/proc/cpuinfo"]


@contextlib.contextmanager
def running(root: Root, scratch: Path) -> Iterator[tuple[int, int]]:
    """Yield the number and a descriptor of the sandbox's first process, whose end is the end of all in it."""
    news, news_end = os.pipe()
    argv: list[str | Path] = [
        "bwrap", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--hostname", "localhost", "--die-with-parent",
        "--info-fd", str(news_end), "--dev-bind", root.path, "/", "--proc", "/proc", "--ro-bind", "/sys", "/sys",
        "--dev", "/dev", "--bind", root.resolve("/run/shm"), "/dev/shm", "--bind", scratch / "tmp", "/tmp",
        "--ro-bind", scratch / "shared", SHARED, *disguise(scratch), "--chdir", "/", "/bin/sh", "-c", FIRST_PROCESS,
    ]  # fmt: skip
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, env=ENVIRONMENT, stdin=pipe, stdout=pipe, stderr=pipe, pass_fds=[news_end]) as bwrap:
        os.close(news_end)
        assert bwrap.stdout
        answer = bwrap.stdout.readline()
        if answer != b"ready\n":
            complaint = os.fsdecode(bwrap.communicate()[1]).strip()
            raise JetforgeError(REPLACE_QEMU if answer else INSTALL_QEMU if "execvp" in complaint else complaint)
        with os.fdopen(news) as stream:
            init = json.load(stream)["child-pid"]
        descriptor = os.pidfd_open(init)
        try:
            yield init, descriptor
        finally:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(descriptor, signal.SIGKILL)
            select.select([descriptor], [], [])


def keep(record: Path, path: Path, partition: Partition, controller: int) -> None:
    told, tell = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(tell)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    controller_ended = os.pidfd_open(controller)
    os.umask(0o022)
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(record.open("w"))
        fcntl.flock(stream, fcntl.LOCK_EX)
        scratch = stack.enter_context(scratch_folder())
        # Outside the scratch folder, so that no failure to unmount can let the clearing up reach the root.
        point = HOME / "root"
        point.mkdir(exist_ok=True)
        is_folder = path.is_dir()
        stack.enter_context(mounted(point, "--rbind", path) if is_folder else mounted_image(path, partition, point))
        root = Root(point)
        stack.enter_context(furnished(root, scratch))
        init, sandbox_ended = stack.enter_context(running(root, scratch))
        json.dump(Sandbox(os.getpid(), init, str(scratch / "shared")), stream)
        stream.flush()
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
        select.select([controller_ended, sandbox_ended, told], [], [])


if __name__ == "__main__":
    try:
        keep(Path(sys.argv[1]), Path(sys.argv[2]), Partition(int(sys.argv[3]), int(sys.argv[4])), int(sys.argv[5]))
    except (JetforgeError, OSError) as error:
        sys.exit(str(error))
