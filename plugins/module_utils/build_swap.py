"""Swap that lasts for one build, so that the SD card is not worn for the rest of the board's life."""

from pathlib import Path

from . import files, layout, swap
from .job import Job

GIB = 1 << 30
# The swap is in no fstab, so a boot leaves it off; this rule then deletes its file.
BOOT_RULE = Path("/etc/tmpfiles.d/jetforge-build-swap.conf")


def size_for(job_memory: int, at_hand: int) -> int:
    """Whole GiB of swap that one compile lacks."""
    return max(0, -(-(job_memory - at_hand) // GIB)) * GIB


def add(job: Job, size: int) -> None:
    files.write(BOOT_RULE, f"r! {layout.JOBS}/*/work/swap*\nr! {layout.JOBS}/*/work/.swap*\n".encode())
    swap.create(job.swap.resolve(), size)


def remove(job: Job) -> None:
    if job.swap.exists():
        swap.destroy(job.swap.resolve())
        files.remove(BOOT_RULE)
