"""Bootable lab roots, and disk images of them that are laid out as NVIDIA's SD-card image for the Nano."""

import os
import tempfile
from pathlib import Path

from . import roots
from .cuda import put
from .machine import cached, require, run, say

MIB = 1 << 20
# Partitions 2 to 14, 1 MiB apart, with their sizes in KiB. APP is partition 1, and lies behind them.
FIRMWARE = {
    "TBC": 128, "RP1": 448, "EBT": 576, "WB0": 64, "BPF": 192, "BPF-DTB": 384, "FX": 64,
    "TOS": 448, "DTB": 448, "LNX": 768, "EKS": 64, "BMP": 192, "RP4": 128,
}  # fmt: skip
APP_OFFSET = (len(FIRMWARE) + 1) * MIB
PACKAGES = ("systemd-sysv", "udev", "dbus", "e2fsprogs", "gdisk", "mount")


def bootable(compiler: bool = True) -> Path:
    """`roots.nano()` with systemd and a network. Never write to it."""
    nano = roots.nano(compiler=compiler)

    def make(folder: Path) -> None:
        say("adding systemd to the lab's root (a minute or two, once)")
        roots.copy(nano, folder)
        options = ["--yes", "--no-install-recommends", "-oDpkg::Options::=--force-unsafe-io"]
        roots.inside(folder, "apt-get", "install", *options, *PACKAGES)
        roots.inside(folder, "apt-get", "clean")
        roots.inside(folder, "systemctl", "enable", "systemd-networkd.service")
        put(folder / "etc/systemd/network/wired.network", "[Match]\nType=ether\n\n[Network]\nDHCP=ipv4\n")
        put(folder / "etc/fstab", "/dev/root / ext4 defaults 0 1\n")
        put(folder / "etc/hostname", "nano\n")
        put(folder / "etc/hosts", "127.0.0.1 localhost\n127.0.1.1 nano\n")

    return cached(f"roots/{nano.name}-bootable", make)


def make(root: Path, image: Path, size: int) -> Path:
    """Write a sparse image of `size` bytes, whose APP holds `root` and fills the disk."""
    require("gdisk", "e2fsprogs")
    image.parent.mkdir(parents=True, exist_ok=True)
    layout = [f"--new=1:{APP_OFFSET // MIB}M:+{(size - APP_OFFSET) // MIB - 1}M", "--change-name=1:APP"]
    with image.open("wb") as stream:
        stream.truncate(size)
        for number, (name, kib) in enumerate(FIRMWARE.items(), 2):
            layout += [f"--new={number}:{number - 1}M:+{kib}K", f"--change-name={number}:{name}"]
            stream.seek((number - 1) * MIB)
            stream.write(os.urandom(kib << 10))
    run("sgdisk", "--clear", *layout, image)
    run(
        "mke2fs", "-q", "-t", "ext4", "-b", "4096", "-O", "^orphan_file,^metadata_csum_seed", "-d", root,
        "-E", f"offset={APP_OFFSET},nodiscard", image, f"{(size - APP_OFFSET) // MIB - 1}M",
    )  # fmt: skip
    return image


def nano(compiler: bool = True, free_mib: int = 100) -> Path:
    """A cached image of `bootable()`. NVIDIA leaves as little free as the default does. Never write to it."""
    root = bootable(compiler)

    def write(folder: Path) -> None:
        used = int(run("du", "--summarize", "--block-size=1M", root).split()[0])
        make(root, folder / "sd-blob.img", (used * 11 // 10 + free_mib) * MIB)

    return cached(f"disks/{root.name}-{free_mib}", write) / "sd-blob.img"


def copy(image: Path, to: Path, size: int | None = None) -> Path:
    """Flash an image to a card of `size` bytes. Its partitions stay as they are."""
    to.parent.mkdir(parents=True, exist_ok=True)
    run("cp", "--sparse=always", "--reflink=auto", image, to)
    if size:
        os.truncate(to, size)
    return to


def shell(image: Path, script: str, *arguments: str | Path) -> str:
    """Run one of this machine's shell scripts in the top folder of APP, which only that script sees mounted."""
    mounted = f'mount -o loop,offset={APP_OFFSET} "$1" "$2"; cd "$2"; shift 2\n{script}'
    with tempfile.TemporaryDirectory() as point:
        return run("unshare", "--mount", "sh", "-ec", mounted, "sh", image, point, *arguments)
