"""Virtual machines, for what a container cannot do: boot with systemd, turn on swap, and lose power."""

import contextlib
import os
import select
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import archive, boards
from .machine import cached, require, run, say

BOOT_TIMEOUT_S = 600
MEMORY_MIB = 1024
DRIVERS = ("virtio_mmio", "virtio_blk", "virtio_net", "virtio_rng", "crc32c_generic", "ext4")
# As on a Nano, the root is partition 1, and is mounted for writing with no check.
INIT = """\
#!/busybox sh
/busybox mkdir -p /dev /root
/busybox mount -t devtmpfs devtmpfs /dev
for driver in /drivers/*; do /busybox insmod "$driver"; done
until [ -b /dev/vda1 ]; do /busybox sleep 0.1; done
/busybox mount -t ext4 /dev/vda1 /root
exec /busybox switch_root /root /sbin/init
"""


def kernel() -> Path:
    """A folder with Debian's `vmlinuz` and an `initrd`, put together without running any arm64 program."""
    archive.mirror()

    def make(folder: Path) -> None:
        say("fetching an arm64 kernel (once)")
        require("kmod", "cpio")
        with tempfile.TemporaryDirectory(dir=folder) as name:
            scratch = Path(name)
            archive.download("bookworm", "arm64", scratch, "linux-image-arm64", "busybox-static")
            image = run("dpkg-deb", "--field", next(scratch.glob("linux-image-arm64_*")), "Depends").split()[0]
            archive.download("bookworm", "arm64", scratch, image)
            for package in list(scratch.glob("*.deb")):
                run("dpkg-deb", "--extract", package, scratch)
            release = image.removeprefix("linux-image-")
            (scratch / f"boot/vmlinuz-{release}").rename(folder / "vmlinuz")
            write_initrd(scratch, release, folder / "initrd")

    return cached("kernel", make)


def write_initrd(unpacked: Path, release: str, initrd: Path) -> None:
    tree = unpacked / "initrd"
    (tree / "drivers").mkdir(parents=True)
    run("depmod", "--basedir", unpacked, release)
    steps = run("modprobe", "--dirname", unpacked, "--set-version", release, "--show-depends", "--all", *DRIVERS)
    drivers = dict.fromkeys(line.split()[1] for line in steps.splitlines() if line.startswith("insmod"))
    for order, driver in enumerate(drivers):
        shutil.copy(driver, tree / f"drivers/{order:02}-{Path(driver).name}")
    shutil.copy(unpacked / "bin/busybox", tree)
    (tree / "init").write_text(INIT)
    (tree / "init").chmod(0o755)
    run("sh", "-c", 'find . | cpio --create --format=newc > "$0"', initrd, cwd=tree)


class VirtualMachine:
    """All its state is in `folder`, so any process can take it over. It reaches no network."""

    def __init__(self, folder: Path, user: str, key: Path) -> None:
        self.folder = folder
        self.user = user
        self.key = key
        self.disk = folder / "disk.img"
        self.console = folder / "console.log"

    @property
    def port(self) -> int:
        return int((self.folder / "port").read_text())

    def boot(self, memory_mib: int = MEMORY_MIB, cores: int = 2, wait: bool = True) -> None:
        """Boot `self.disk`. The SSH port stays the same from one boot to the next."""
        require("qemu-system-arm")
        files = kernel()
        if not (self.folder / "port").exists():
            (self.folder / "port").write_text(str(boards.free_port()))
        run(
            "qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a57", "-smp", str(cores), "-m", str(memory_mib),
            "-nodefaults", "-display", "none", "-daemonize", "-pidfile", self.folder / "pid",
            "-kernel", files / "vmlinuz", "-initrd", files / "initrd", "-append", "console=ttyAMA0 loglevel=4",
            "-serial", f"file:{self.console}", "-device", "virtio-rng-device",
            # What the guest has written outlives qemu in this machine's cache, so flushes need not reach a disk.
            "-drive", f"if=none,id=card,format=raw,cache=unsafe,file={self.disk}",
            "-device", "virtio-blk-device,drive=card",
            "-netdev", f"user,id=wire,restrict=on,hostfwd=tcp:127.0.0.1:{self.port}-:22",
            "-device", "virtio-net-device,netdev=wire",
        )  # fmt: skip
        if wait:
            self.wait()

    def wait(self) -> None:
        """Wait for sshd, and for the boot to end."""
        boards.wait_for_ssh(self.port, BOOT_TIMEOUT_S)
        # pam_nologin turns users away for a moment after sshd starts.
        for _ in range(30):
            with contextlib.suppress(RuntimeError):
                self.ssh("systemctl is-system-running --wait || true")
                return
        self.ssh("true")

    def ssh_options(self) -> list[str]:
        known = f"UserKnownHostsFile={self.folder}/known_hosts"
        return ["-o", known, "-o", "StrictHostKeyChecking=accept-new", "-o", "IdentitiesOnly=yes"]

    def ssh(self, command: str, sudo_password: str | None = None) -> str:
        """Run a shell command as the user or, given their password, as root."""
        argv = ["ssh", *self.ssh_options(), "-oBatchMode=yes", f"-i{self.key}", f"-p{self.port}", f"-l{self.user}"]
        if sudo_password:
            command = f"sudo --stdin --prompt= sh -c {shlex.quote(command)}"
        result = subprocess.run(
            [*argv, "127.0.0.1", command], input=f"{sudo_password}\n", capture_output=True, text=True, check=False
        )
        if result.returncode:
            raise RuntimeError(f"{command} ended with status {result.returncode}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def variables(self) -> dict[str, Any]:
        """For an inventory."""
        return {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": self.user,
            "ansible_ssh_private_key_file": str(self.key),
            "ansible_ssh_common_args": " ".join(self.ssh_options()),
            "ansible_timeout": 120,
        }

    def reboot(self, sudo_password: str, memory_mib: int = MEMORY_MIB) -> None:
        """Shut down cleanly, and boot again."""
        with process(self.folder) as qemu:
            # The connection may close before systemctl has answered.
            with contextlib.suppress(RuntimeError):
                self.ssh("systemctl poweroff", sudo_password)
            if qemu is None or not select.select([qemu], [], [], BOOT_TIMEOUT_S)[0]:
                raise TimeoutError(f"the machine did not shut down; see {self.console}")
        self.boot(memory_mib)

    def cut_power(self) -> None:
        cut_power(self.folder)


@contextlib.contextmanager
def process(folder: Path) -> Iterator[int | None]:
    """A descriptor for the qemu of this folder, if it runs. A stale pid file may name some other process."""
    with contextlib.ExitStack() as stack:
        found = None
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            pid = int((folder / "pid").read_text())
            descriptor = os.pidfd_open(pid)
            stack.callback(os.close, descriptor)
            if bytes(folder / "pid") in Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0"):
                found = descriptor
        yield found


def cut_power(folder: Path) -> None:
    """Whatever the guest has not yet written to its disk is lost."""
    with process(folder) as qemu:
        if qemu is not None:
            signal.pidfd_send_signal(qemu, signal.SIGKILL)
            select.select([qemu], [], [])
