"""The machine that makes an image: its programs, its disk and its mounts."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...module_utils import procfs
from ...module_utils.errors import JetforgeError
from ...module_utils.rootfs import Root

PACKAGE_OF = {
    "bwrap": "bubblewrap", "sgdisk": "gdisk", "xz": "xz-utils", "pigz": "pigz",
    **dict.fromkeys(("e2fsck", "resize2fs", "dumpe2fs", "debugfs"), "e2fsprogs"),
}  # fmt: skip
# The mount lasts as long as this script's input, so it cannot outlive the process that asked for it.
HOLD_MOUNT = 'mount -o "$1" "$2" "$3" && cd "$3" && echo ready && { read -r end; cd / && umount "$3"; }'


def require(programs: Iterable[str]) -> None:
    if sys.platform != "linux":
        raise JetforgeError("Making an image needs Linux.")
    if os.geteuid():
        raise JetforgeError(f"Making an image needs root's rights. Run: sudo {Path(sys.argv[0]).absolute()} ...")
    missing = sorted({PACKAGE_OF[program] for program in programs if not shutil.which(program)})
    if missing:
        raise JetforgeError(f"This machine lacks programs. Run: sudo apt-get install {' '.join(missing)}")


def free_space(path: Path) -> int:
    return shutil.disk_usage(next(folder for folder in path.parents if folder.exists())).free


def refuse_mounts_in(folder: Path) -> None:
    inside = [mount.point for mount in procfs.mounts() if folder in Path(mount.point).parents]
    if inside:
        raise JetforgeError(f"Something is mounted in {folder}. Unmount {', '.join(inside[:5])} first.")


@contextlib.contextmanager
def mounted(source: Path, point: Path) -> Iterator[Root]:
    """A folder or an ext4 file as it is, with nothing laid over it. Nobody else sees the mount."""
    point.mkdir(exist_ok=True)
    options = "bind" if source.is_dir() else "loop,noatime"
    argv: list[str | Path] = ["unshare", "--mount", "sh", "-c", HOLD_MOUNT, "sh", options, source, point]
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe) as holder:
        assert holder.stdout
        try:
            if holder.stdout.readline():
                root = Root()
                root.path = Path(f"/proc/{holder.pid}/cwd")  # a link that only the kernel can follow
                yield root
        finally:
            complaint = os.fsdecode(holder.communicate()[1]).strip()
    if holder.returncode:
        raise JetforgeError(f"Cannot mount or unmount {source}: {complaint}")
