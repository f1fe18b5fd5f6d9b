"""Makes a flashed copy of an image into a board of its own. systemd runs this at each boot until every step is done.

A step is marked done only when its work is on the card, and can start again from any point, so a power cut costs
nothing. A step that fails does not hold back the others.
"""

import os
import re
import socket
from pathlib import Path
from typing import Any, Callable, Dict

from . import files, gpt, layout, swap
from .commands import run
from .errors import JetforgeError
from .rootfs import LIVE, Root

SETTINGS = "/etc/jetforge/first-boot.json"
MARKS = layout.STATE / "first-boot"
ALL_DONE = "done"

Steps = Dict[str, Callable[[], object]]


def board_id(system: Root) -> str:
    """The module's serial number outlasts a new flash. Some modules have none, or only zeros."""
    serial = system.text("/sys/firmware/devicetree/base/serial-number").strip("\0 \n").lower()
    if re.fullmatch(r"[0-9a-z]{6,20}", serial) and len(set(serial)) > 1:
        return serial
    return system.text("/etc/machine-id").strip()[:12]


def hosts_with(hosts: bytes, name: str) -> bytes:
    kept = [line for line in hosts.splitlines() if line.split()[:1] != [b"127.0.1.1"]]
    return b"\n".join([*kept, b"127.0.1.1\t" + name.encode(), b""])


def name_host(prefix: str) -> None:
    name = f"{prefix}-{board_id(LIVE)}"
    files.write(LIVE.resolve("/etc/hosts"), hosts_with(LIVE.read_bytes("/etc/hosts") or b"", name))
    files.write(LIVE.resolve("/etc/hostname"), f"{name}\n".encode())
    socket.sethostname(name)


def make_host_keys() -> None:
    if LIVE.is_file("/usr/sbin/sshd"):
        for unfinished in Path("/etc/ssh").glob("ssh_host_*"):
            unfinished.unlink()
        run(["ssh-keygen", "-A"])


def grow_root() -> None:
    device = Path("/").stat().st_dev
    partition = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}").resolve()
    if not (partition / "partition").exists():
        print("The root is not directly on a partition, so it keeps its size.")
        return
    number, disk = int((partition / "partition").read_text()), Path("/dev", partition.parent.name)
    sector = int((partition.parent / "queue/logical_block_size").read_text())
    # NVIDIA's flashing tools put other partitions behind APP on some boards.
    if gpt.read(disk, sector)[-1].number == number:
        gpt.resize_last(disk, sector=sector)
        files.flush(disk)
        run(["partx", "--update", "--nr", str(number), disk])
    run(["resize2fs", Path("/dev", partition.name)])


def steps(settings: Dict[str, Any]) -> Steps:
    """What makes the board reachable comes first."""
    wanted: Steps = {"host-keys": make_host_keys}
    if settings["hostname"]:
        wanted["hostname"] = lambda: name_host(settings["hostname"])
    wanted["root"] = grow_root
    if settings["swap"]:
        wanted["swap"] = lambda: swap.converge(**settings["swap"])
    return wanted


def carry_out(wanted: Steps, marks: Path) -> bool:
    failed = False
    for name, step in wanted.items():
        if not (marks / name).exists():
            try:
                step()
                os.sync()
                files.write(marks / name, b"")
                print(f"{name}: done", flush=True)
            except (JetforgeError, OSError) as error:
                print(f"{name}: {error} It is tried again at the next boot.", flush=True)
                failed = True
    if not failed:
        files.write(marks / ALL_DONE, b"")
    return not failed


def main() -> int:
    return 0 if carry_out(steps(files.read_json(Path(SETTINGS))), MARKS) else 1
