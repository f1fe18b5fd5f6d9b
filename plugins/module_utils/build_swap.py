"""Swap that lasts for one build, so that the SD card is not worn for the rest of the board's life."""

from pathlib import Path
from typing import List, Optional

from . import files, swap, swap_file
from .errors import JetforgeError
from .job import Job, all_jobs

GIB = 1 << 30
# One file for what the recipe is known to need, and one for a compile that is killed all the same.
PLANNED, RELIEF = "planned", "relief"
# The swap is in no fstab, so a boot leaves it off; this rule then deletes its files, whole or half made.
BOOT_RULE = Path("/etc/tmpfiles.d/jetforge-build-swap.conf")


def size_for(job_memory: int, at_hand: int) -> int:
    """Whole GiB of swap that one compile lacks."""
    return max(0, -(-(job_memory - at_hand) // GIB)) * GIB


def _path(job: Job, purpose: str) -> Path:
    return job.work / f"swap-{purpose}"


def _left(job: Job) -> List[Path]:
    paths = (_path(job, purpose) for purpose in (PLANNED, RELIEF))
    return [path for path in paths if path.exists() or swap_file.scratch_of(path).exists()]


def boot_rule() -> str:
    """Each name is spelt out, because systemd lists no folder behind a link, such as a job's work."""
    paths = [_path(Job("*"), purpose) for purpose in (PLANNED, RELIEF)]
    return "".join(f"r! {path}\nr! {swap_file.scratch_of(path)}\n" for path in paths)


def add(job: Job, size: int, purpose: str) -> bool:
    """Return False where the job has that swap already."""
    if _path(job, purpose).exists():
        return False
    files.write(BOOT_RULE, boot_rule().encode())
    swap.create(_path(job, purpose), size)
    return True


def remove(job: Job) -> Optional[str]:
    """Return why some swap had to stay. That is no reason to lose a finished build."""
    try:
        for path in _left(job):
            swap.destroy(path)
    except JetforgeError as error:
        return f"the build's swap stays until the next build or boot. {error}"
    if BOOT_RULE.exists() and not any(map(_left, all_jobs(job.folder.parent))):
        files.remove(BOOT_RULE)
    return None
