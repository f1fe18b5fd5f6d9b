"""Brings a machine's swap to a wanted state. Every refusal comes before the first change."""

import contextlib
import functools
import os
import stat
from pathlib import Path
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Union

from . import contexts, files, swap_boot, swap_file
from .errors import JetforgeError
from .procfs import SwapArea
from .sizes import human
from .swap_file import MEBIBYTE
from .swap_host import Host

LIVE_HOST = Host()
LOCK = "/run/jetforge/swap.lock"
NVIDIA_ZRAM = "nvzramconfig"
ZRAM_SERVICES = (NVIDIA_ZRAM, "zram-config", "zramswap")
UNFIT_FILESYSTEMS = ("tmpfs", "ramfs", "devtmpfs", "overlay", "squashfs", "vfat", "exfat", "fuseblk", "zfs")
PLACES = {contexts.CONTAINER: "a container", contexts.ROOT: "a root that is not booted"}


class Step(NamedTuple):
    description: str
    action: Callable[[], None]


class Outcome(NamedTuple):
    changes: List[str]
    diffs: List[Dict[str, str]]
    notes: List[str]


def _whole_mebibytes(size: int) -> int:
    if size < MEBIBYTE:
        raise JetforgeError(f"A swap file of {human(size)} is too small. Give 1M or more, or the state absent.")
    return -(-size // MEBIBYTE) * MEBIBYTE


def _growth(path: Path, size: int) -> int:
    return max(0, size - swap_file.allocated(path))


def _summary(size: Optional[int], mode: int = 0o600, on: bool = True) -> str:
    return "" if size is None else f"size: {human(size)}\nmode: {mode:04o}\nswap: {'on' if on else 'off'}\n"


class _Plan:
    def __init__(self, host: Host, path: Path) -> None:
        self.host = host
        self.path = path
        self.steps: List[Step] = []
        self.diffs: List[Dict[str, str]] = []
        self.notes: List[str] = []
        self.leaving: List[SwapArea] = []
        self.existing = swap_file.inspect(path)
        self.area = host.area(path)
        self.dphys_file = swap_boot.dphys_file(host.system) if host.starts_at_boot(swap_boot.DPHYS) else None

    def add(self, description: str, action: Callable[..., None], *arguments: object) -> None:
        self.steps.append(Step(description, functools.partial(action, *arguments)))

    def show(self, name: object, before: str, after: str) -> None:
        if before != after:
            self.diffs.append({"before_header": str(name), "after_header": str(name), "before": before, "after": after})

    def show_file(self, size: Optional[int]) -> None:
        old = self.existing
        before = _summary(old.st_size, stat.S_IMODE(old.st_mode), bool(self.area)) if old else ""
        self.show(self.path, before, _summary(size))

    def edit(self, name: str, change: Callable[[bytes], bytes]) -> None:
        path = self.host.system.resolve(name)
        before, mode = (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) if path.exists() else (b"", 0o644)
        after = change(before)
        if after != before:
            self.add(f"edit {name}", files.write, path, after, mode)
            self.show(name, before.decode("utf-8", "replace"), after.decode("utf-8", "replace"))

    def turn_off(self, area: Optional[SwapArea]) -> None:
        if area:
            self.leaving.append(area)
            self.add(f"turn off {area.path}", self.host.run, "swapoff", area.path)

    def set_service(self, verb: str, service: str) -> None:
        self.add(f"{verb} {service} at boot", self.host.run, "systemctl", verb, f"{service}.service")

    def clear_scratch(self) -> None:
        scratch = swap_file.scratch_of(self.path)
        if scratch.exists():
            self.add(f"delete the half-made {scratch}", files.remove, scratch)

    def provide(self, size: int) -> None:
        self.clear_scratch()
        self.show_file(size)
        if self.existing and swap_file.fits(self.path, size):
            if (stat.S_IMODE(self.existing.st_mode), self.existing.st_uid) != (0o600, os.geteuid()):
                self.add(f"make {self.path} private", swap_file.secure, self.path)
            if not self.area:
                self.check_place(size)
                self.add(f"turn on {self.path}", self.turn_on, size)
            return
        self.check_place(size)
        self.turn_off(self.area)
        self.add(f"make and turn on {self.path} with {human(size)}", self.make, size)
        if not self.existing and self.dphys_file not in (None, self.path):
            self.notes.append(
                f"dphys-swapfile keeps {self.dphys_file}, which is left alone. "
                f"To resize that file and not add {self.path}, give it as the path."
            )

    def check_place(self, size: int) -> None:
        folder = self.path.parent
        if not folder.is_dir():
            raise JetforgeError(f"The folder {folder} does not exist. Make it, or mount its disk.")
        filesystem = self.host.filesystem(self.path)
        if filesystem in UNFIT_FILESYSTEMS:
            raise JetforgeError(f"{folder} is on {filesystem}, which cannot hold swap. Choose a path on an ext4 disk.")
        self.host.check_disk(folder, _growth(self.path, size))

    def make(self, size: int) -> None:
        filesystem = self.host.filesystem(self.path)
        preallocate = filesystem == "ext4"  # kernel 4.9 takes preallocated swap on nothing else
        swap_file.write(self.path, size, filesystem, preallocate)
        try:
            self.turn_on(size, may_have_holes=preallocate)
        except JetforgeError:
            swap_file.delete(self.path)
            raise

    def turn_on(self, size: int, may_have_holes: bool = True) -> None:
        try:
            self.host.run("swapon", self.path)
        except JetforgeError as error:
            if not may_have_holes or not any(sign in str(error) for sign in ("holes", "Invalid argument")):
                raise
            swap_file.write(self.path, size, self.host.filesystem(self.path), preallocate=False)
            self.host.run("swapon", self.path)

    def withdraw(self) -> None:
        self.clear_scratch()
        self.show_file(None)
        self.turn_off(self.area)
        if self.existing:
            self.add(f"delete {self.path}", swap_file.delete, self.path)

    def persist(self, size: int) -> None:
        if self.dphys_file == self.path:
            self.edit(swap_boot.DPHYS_SETTINGS, lambda settings: swap_boot.dphys_settings_with(settings, size))
            self.edit(swap_boot.FSTAB, lambda fstab: swap_boot.fstab_without(fstab, self.path))
        else:
            self.edit(swap_boot.FSTAB, lambda fstab: swap_boot.fstab_with(fstab, self.path))

    def forget(self) -> None:
        self.edit(swap_boot.FSTAB, lambda fstab: swap_boot.fstab_without(fstab, self.path))
        if self.dphys_file == self.path:
            self.set_service("disable", swap_boot.DPHYS)

    def disable_zram(self) -> None:
        # The service is inactive while its swap is live, so stopping it would do nothing.
        for area in self.host.zram_areas():
            self.turn_off(area)
        for service in filter(self.host.starts_at_boot, ZRAM_SERVICES):
            self.set_service("disable", service)

    def enable_zram(self) -> None:
        if any(map(self.host.starts_at_boot, ZRAM_SERVICES)):
            return
        if not any(self.host.system.is_file(f"{top}/systemd/system/{NVIDIA_ZRAM}.service") for top in ("/etc", "/lib")):
            raise JetforgeError(f"Cannot enable zram: this machine has no {NVIDIA_ZRAM}.service. Set zram to keep.")
        self.set_service("enable", NVIDIA_ZRAM)

    def carry_out(self, check: bool = False) -> Outcome:
        self.host.check_memory(self.leaving)
        if not check:
            for step in self.steps:
                step.action()
        return Outcome([step.description for step in self.steps], self.diffs, self.notes)


@contextlib.contextmanager
def _planning(host: Host, path: Union[str, Path], check: bool = False) -> Iterator[_Plan]:
    located = swap_file.locate(Path(path))
    reason = unavailable(host)
    if reason:
        raise JetforgeError(reason)
    try:
        with contextlib.ExitStack() as stack:
            if not check:
                stack.enter_context(files.locked(host.system.resolve(LOCK)))
            yield _Plan(host, located)
    except PermissionError as error:
        raise JetforgeError(f"Cannot manage {path}: {error}. Swap needs root: use become.") from error
    except OSError as error:
        raise JetforgeError(f"Cannot manage {path}: {error}.") from error


def unavailable(host: Host = LIVE_HOST) -> Optional[str]:
    """Return why swap must not be touched from here, or None on a booted machine."""
    place = PLACES.get(contexts.current(host.system))
    return place and f"Swap is left alone: this is {place}, and its swap belongs to the machine underneath."


def converge(
    path: Union[str, Path], size_bytes: Optional[int], zram: str = "keep", check: bool = False, host: Host = LIVE_HOST
) -> Outcome:
    """Have this swap file on, now and after a reboot; or with no size, gone. `zram` is keep, disabled or enabled."""
    with _planning(host, path, check) as plan:
        if size_bytes is None:
            plan.forget()  # first, so that a power cut leaves no entry without its file
            plan.withdraw()
        else:
            size = _whole_mebibytes(size_bytes)
            plan.provide(size)
            plan.persist(size)
        if zram == "disabled":
            plan.disable_zram()
        elif zram == "enabled":
            plan.enable_zram()
        return plan.carry_out(check)


def create(path: Union[str, Path], size_bytes: int, host: Host = LIVE_HOST) -> None:
    """Have this swap file on until the next reboot."""
    with _planning(host, path) as plan:
        plan.provide(_whole_mebibytes(size_bytes))
        plan.carry_out()


def destroy(path: Union[str, Path], host: Host = LIVE_HOST) -> None:
    """Turn off and delete what `create` made, if it is there."""
    if Path(path).exists() or swap_file.scratch_of(Path(path)).exists():
        with _planning(host, path) as plan:
            plan.withdraw()
            plan.carry_out()


def disk_needed(path: Union[str, Path], size_bytes: int, host: Host = LIVE_HOST) -> int:
    """Return the disk space that converging would take beyond what is taken now."""
    return 0 if unavailable(host) else _growth(swap_file.locate(Path(path)), _whole_mebibytes(size_bytes))
