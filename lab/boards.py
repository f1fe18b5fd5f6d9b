"""Lab boards: containers reached over SSH on loopback, as an ordinary user whose sudo asks for a password."""

import shlex
import socket
import time
from pathlib import Path

from . import roots
from .machine import CACHE, allow_setuid, require, run

# The lab keeps its own podman storage, on disk, so that it never touches anybody's containers.
PODMAN = ("podman", f"--root={CACHE}/podman", f"--runroot={CACHE}/podman-run", "--runtime=runc")
START_TIMEOUT_S = 60


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_for_ssh(port: int, timeout_s: float = START_TIMEOUT_S) -> None:
    deadline = time.monotonic() + timeout_s
    while time.monotonic() < deadline:
        try:
            with socket.create_connection(("127.0.0.1", port), timeout=5) as connection:
                if connection.recv(4) == b"SSH-":
                    return
        except OSError:
            pass
        time.sleep(0.2)
    raise TimeoutError(f"no sshd answered on port {port}")


def containers(prefix: str = "") -> list[str]:
    if not (CACHE / "podman").exists():
        return []
    return [name for name in run(*PODMAN, "ps", "--all", "--format={{.Names}}").split() if name.startswith(prefix)]


class Board:
    def __init__(self, container: str) -> None:
        self.container = container

    def create(
        self, root: Path, module: str, public_key: str, password: str, options: list[str], isolated: bool = False
    ) -> int:
        """Start the board on its own overlay of `root`, and return its SSH port. An `isolated` one has no network."""
        require("podman", "runc")
        allow_setuid(root / "usr/bin/sudo")
        port = free_port()
        run(
            *PODMAN, "run", "--detach", f"--name={self.container}", f"--hostname={self.container.split('.')[-1]}",
            f"--network={'none' if isolated else 'host'}", "--ulimit=nofile=1024:4096", "--ulimit=nproc=4096:4096",
            "--cap-add=AUDIT_WRITE", f"--label=port={port}", *options, "--rootfs", f"{root}:O",
            "/bin/sh", "-c", f"mkdir -p /run/sshd && exec /usr/sbin/sshd -D -e -o ListenAddress=127.0.0.1 -p {port}",
        )  # fmt: skip
        script = f"""
            printf %s "$1" > /etc/nv_boot_control.conf
            mkdir -p /home/{roots.USER}/.ssh && printf %s "$2" > /home/{roots.USER}/.ssh/authorized_keys
            echo "{roots.USER}:$3" | chpasswd --crypt-method SHA512
        """
        self.execute("sh", "-ec", script, "sh", roots.MODULES[module], public_key, password)
        if not isolated:
            wait_for_ssh(port)
        return port

    def way_in(self) -> str:
        """An ssh option that reaches the board with no network."""
        command = shlex.join([*PODMAN, "exec", "--interactive", self.container, "/usr/sbin/sshd", "-i"])
        return f"-o {shlex.quote(f'ProxyCommand={command}')}"

    def execute(self, *argv: str) -> str:
        """Run a program as root, behind Ansible's back."""
        return run(*PODMAN, "exec", self.container, *argv)

    def as_user(self, *argv: str) -> str:
        """Run a program as the login user, at home, with no shell profile."""
        home = f"/home/{roots.USER}"
        user = ["setpriv", f"--reuid={roots.USER}", f"--regid={roots.USER}", "--init-groups"]
        environment = ["env", "-i", f"--chdir={home}", f"HOME={home}", "PATH=/usr/local/bin:/usr/bin:/bin"]
        return self.execute(*user, *environment, *argv)

    def inspect(self, template: str) -> str:
        return run(*PODMAN, "inspect", f"--format={template}", self.container).strip()

    def path(self, inner: str) -> Path:
        """Where this machine sees one of the running board's files."""
        return Path(f"/proc/{self.inspect('{{.State.Pid}}')}/root{inner}")

    def cpu_seconds(self) -> float:
        """All that the board's processes have used since it started."""
        return int(run(*PODMAN, "stats", "--no-stream", "--format={{.CPUNano}}", self.container)) / 1e9

    def kill(self) -> None:
        run(*PODMAN, "kill", self.container)
        run(*PODMAN, "wait", self.container)

    def start(self) -> None:
        run(*PODMAN, "start", self.container)
        wait_for_ssh(int(self.inspect("{{.Config.Labels.port}}")))

    def remove(self) -> None:
        run(*PODMAN, "rm", "--force", "--time=0", self.container)
