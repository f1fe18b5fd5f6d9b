"""The running machine, as far as swap is concerned."""

import contextlib
import shutil
from pathlib import Path
from typing import List, Optional, Sequence

from . import commands, procfs, resources
from .errors import JetforgeError
from .procfs import SwapArea
from .rootfs import LIVE, Root
from .sizes import human

MEMORY_RESERVE = 128 << 20
DISK_RESERVE = 1 << 30


class Host:
    def __init__(self, system: Root = LIVE) -> None:
        self.system = system

    def run(self, *argv: commands.Argument) -> None:
        """Everything that changes the kernel's swap or a service goes through here."""
        commands.run(argv)

    def area(self, path: Path) -> Optional[SwapArea]:
        """Return the swap area that this file is, under whatever name it was turned on."""
        for area in procfs.swap_areas(self.system):
            with contextlib.suppress(OSError):
                if path.samefile(area.path):
                    return area
        return None

    def zram_areas(self) -> List[SwapArea]:
        return [area for area in procfs.swap_areas(self.system) if area.is_zram]

    def filesystem(self, path: Path) -> str:
        above = [mount for mount in procfs.mounts(self.system) if Path(mount.point) in path.parents]
        return max(reversed(above), key=lambda mount: len(mount.point)).filesystem

    def starts_at_boot(self, service: str) -> bool:
        return f"{service}.service" in self.system.names("/etc/systemd/system/multi-user.target.wants") or bool(
            self.system.matches("/etc/rc2.d", f"S[0-9]+{service}")
        )

    def check_memory(self, leaving: Sequence[SwapArea]) -> None:
        used = sum(area.used for area in leaving)
        available = resources.MemoryGauge(self.system).available()
        if used and used + MEMORY_RESERVE > available:
            raise JetforgeError(
                f"Cannot turn off {', '.join(area.path for area in leaving)}: memory would have to take back "
                f"{human(used)} and keep {human(MEMORY_RESERVE)} spare, and {human(available)} is available. "
                "Stop some programs or reboot, then run this again."
            )

    def check_disk(self, folder: Path, needed: int) -> None:
        disk = shutil.disk_usage(str(folder))
        reserve = min(DISK_RESERVE, disk.total // 10)
        if needed and needed + reserve > disk.free:
            raise JetforgeError(
                f"The swap file would fill the disk: it needs {human(needed)} more in {folder}, {human(reserve)} "
                f"must stay free, and {human(disk.free)} is free. Choose a smaller size or another disk."
            )
