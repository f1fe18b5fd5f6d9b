"""Files, mkswap and fstab are real. /proc, swapon, swapoff and systemctl are substituted."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import commands, procfs, swap, swap_boot, swap_file
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.module_utils.os_text import to_path
from ansible_collections.jetforge.jetson.plugins.module_utils.swap_host import Host
from hypothesis import given
from hypothesis import strategies as st
from trees import GIB, MIB, SWAPS_HEADING, lay, meminfo, mount

FSTAB = "# caf\u00e9\n/dev/root  /  ext4  defaults  0 1"
WANTS = "/etc/systemd/system/multi-user.target.wants"


class Board(Host):
    def __init__(self, folder):
        files = {
            "/etc/fstab": FSTAB,
            "/proc/self/mountinfo": mount("/", "ext4"),
            "/proc/meminfo": meminfo(4 * GIB, GIB),
        }
        super().__init__(lay(folder, files))
        self.path = self.system.path / "swapfile"
        self.on = {}
        self.refusals = []

    def put(self, files):
        lay(self.system.path, files)

    def use(self, path, used):
        self.on[str(path)] = used
        self.publish()

    def publish(self):
        rows = (name.replace(" ", "\\040") + f" file\t1024\t{used // 1024}\t-2\n" for name, used in self.on.items())
        self.system.resolve("/proc/swaps").write_bytes(os.fsencode(SWAPS_HEADING + "".join(rows)))

    def run(self, program, *arguments):
        target = str(arguments[-1])
        if program == "swapon":
            if self.refusals:
                raise JetforgeError(self.refusals.pop(0))
            assert commands.run(["blkid", "-p", "-o", "value", "-s", "TYPE", target]) == "swap\n"
            assert target not in self.on
            self.on[target] = 0
        elif program == "swapoff":
            del self.on[target]
        elif arguments[0] == "enable":
            self.put({f"{WANTS}/{target}": ""})
        else:
            self.system.resolve(f"{WANTS}/{target}").unlink()
        self.publish()

    def converge(self, size, **options):
        return swap.converge(self.path, size, host=self, **options)

    def settle(self, size, **options):
        """Check mode foretells the changes and makes none, and a second run has none."""
        before = self.snapshot()
        foretold = self.converge(size, check=True, **options)
        assert self.snapshot() == before
        outcome = self.converge(size, **options)
        assert outcome == foretold
        assert outcome.changes
        assert self.converge(size, **options) == ([], [], [])
        return outcome

    def refuses(self, size, message, **options):
        before = self.snapshot()
        with pytest.raises(JetforgeError, match=message):
            self.converge(size, **options)
        assert self.snapshot() == before

    def snapshot(self):
        paths = (path for path in self.system.path.rglob("*") if path.is_file() and path.name != "swap.lock")
        return {path: (path.stat().st_mode, path.stat().st_mtime_ns, path.stat().st_size) for path in paths}


@pytest.fixture
def board(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"] + ":/sbin:/usr/sbin")
    return Board(tmp_path)


def disk_with(monkeypatch, free):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=32 * GIB, free=free))


@pytest.mark.parametrize("filesystem", ["ext4", "xfs"])
def test_create_resize_and_remove(board, filesystem):
    board.put({"/proc/self/mountinfo": mount("/", filesystem)})
    for size in (2 * MIB, 4 * MIB, MIB):
        board.settle(size)
        status = board.path.stat()
        assert (status.st_size, status.st_mode & 0o777, list(board.on)) == (size, 0o600, [str(board.path)])
        assert status.st_blocks * 512 >= size
        assert board.system.text("/etc/fstab") == f"{FSTAB}\n{board.path} none swap sw,nofail 0 0\n"
    board.settle(None)
    assert (board.path.exists(), board.on, board.system.text("/etc/fstab")) == (False, {}, FSTAB + "\n")


def test_an_awkward_name(board):
    board.path = board.system.path / to_path("sw\u00e4p $(x) 'y'")
    board.settle(MIB)
    assert "/sw\u00e4p\\040$(x)\\040'y' none swap" in board.system.text("/etc/fstab")
    board.settle(None)


def test_a_hand_made_file_is_adopted(board):
    board.path.write_bytes(bytes(MIB))
    board.path.chmod(0o644)
    uuid = commands.run(["mkswap", board.path]).split("UUID=")[1]
    board.put({"/etc/fstab": f"{board.path}\tswap\tswap\tpri=7,noauto\t0\t0\r\n{board.path} none swap sw\n"})
    board.settle(MIB)
    assert commands.run(["blkid", "-p", "-o", "value", "-s", "UUID", board.path]) == uuid
    assert board.path.stat().st_mode & 0o777 == 0o600
    assert board.system.read_bytes("/etc/fstab") == bytes(board.path) + b" swap swap pri=7,nofail 0 0\r\n"


def test_the_file_is_private_before_it_has_data(board, monkeypatch):
    seen = []
    allocate = os.posix_fallocate
    monkeypatch.setattr(os, "posix_fallocate", lambda file, *span: (seen.append(os.fstat(file)), allocate(file, *span)))
    board.converge(MIB)
    assert [(status.st_mode & 0o777, status.st_size) for status in seen] == [(0o600, 0)]


@pytest.mark.parametrize("size", [MIB, None])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("swapfile", "my thesis " * 1000, "not a swap file"),
        ("swapfile", "", "not a swap file"),
        ("swapfile/inner", "", "not a swap file"),
        ("swapfile", "-> etc/fstab", "is a link"),
    ],
    ids=["data", "empty", "folder", "link"],
)
def test_what_is_not_swap_is_kept(board, size, name, content, message):
    board.put({name: content})
    board.refuses(size, message)


def test_bad_places_and_sizes(board):
    board.refuses(0, "too small")
    board.put({"/proc/self/mountinfo": mount("/", "ext4") + mount(board.system.path, "tmpfs")})
    board.refuses(MIB, "on tmpfs")
    board.path = board.system.path / "unmounted/swapfile"
    board.refuses(MIB, "does not exist")
    board.path = Path("swapfile")
    board.refuses(MIB, "absolute")


def test_the_disk_is_not_filled_and_the_old_file_counts(board, monkeypatch):
    assert swap.disk_needed(board.path, 2 * MIB, board) == 2 * MIB
    board.converge(2 * MIB)
    assert swap.disk_needed(board.path, MIB, board) == 0
    disk_with(monkeypatch, GIB + MIB)
    board.refuses(4 * MIB, "fill the disk")
    board.settle(3 * MIB)
    disk_with(monkeypatch, 0)
    board.settle(MIB)


def test_swap_that_memory_cannot_take_back_stays_on(board):
    board.converge(MIB)
    board.use(board.path, 2 * GIB)
    board.refuses(None, "take back 2 GiB")
    board.refuses(2 * MIB, "take back")
    assert not board.converge(MIB).changes
    board.use(board.path, GIB // 2)
    board.use("/dev/zram0", GIB // 2)
    board.refuses(None, "take back 1 GiB", zram="disabled")


@pytest.mark.parametrize("size", [MIB, None])
def test_a_power_cut_while_writing(board, size):
    if not os.fork():
        commands.run = lambda *_: os._exit(0)  # dies at mkswap, and cleans nothing up
        try:
            board.converge(2 * MIB)
        finally:
            os._exit(1)
    assert os.wait()[1] == 0
    assert swap_file.scratch_of(board.path).exists()
    board.settle(size)
    assert not swap_file.scratch_of(board.path).exists()


def test_a_preallocated_file_that_the_kernel_rejects_is_written_out(board):
    board.refusals = ["swapon failed: Invalid argument"]
    board.settle(MIB)
    assert list(board.on) == [str(board.path)]


def test_a_file_that_cannot_be_turned_on_is_not_left_behind(board):
    board.refusals = ["swapon failed: Operation not permitted"]
    board.refuses(MIB, "not permitted")


def test_zram_changes_only_when_asked(board):
    board.refuses(MIB, "no nvzramconfig", zram="enabled")
    board.put({"/etc/systemd/system/nvzramconfig.service": "", f"{WANTS}/nvzramconfig.service": ""})
    board.use("/dev/zram0", MIB)
    board.settle(MIB)
    assert "/dev/zram0" in board.on
    board.settle(MIB, zram="disabled")
    assert (list(board.on), board.system.names(WANTS)) == ([str(board.path)], [])
    board.settle(MIB, zram="enabled")
    assert board.system.names(WANTS) == ["nvzramconfig.service"]


def with_dphys(board, settings):
    script = "CONF_SWAPFILE=/var/swap\nCONF_MAXSWAP=2048\n"
    board.put({"/sbin/dphys-swapfile": script, "/etc/dphys-swapfile": settings, f"{WANTS}/dphys-swapfile.service": ""})


def test_the_file_of_dphys_is_managed_through_its_settings(board):
    with_dphys(board, f'#CONF_MAXSWAP=2048\nCONF_SWAPFILE="{board.path}"\nCONF_SWAPSIZE=100 # MB')
    board.settle(3 * MIB)
    show = 'CONF_MAXSWAP=1 CONF_MAXDISK_PCT=1; . "$0"; echo "$CONF_SWAPSIZE|$CONF_MAXSWAP|$CONF_MAXDISK_PCT"'
    assert commands.run(["sh", "-c", show, board.system.resolve("/etc/dphys-swapfile")]) == "3||\n"
    assert board.system.text("/etc/fstab") == FSTAB
    board.settle(None)
    assert board.system.names(WANTS) == []


def test_dphys_at_another_path_is_named_and_left_alone(board):
    with_dphys(board, "CONF_SWAPSIZE=100\n")
    assert "/var/swap" in board.settle(MIB).notes[0]
    assert board.system.text("/etc/dphys-swapfile") == "CONF_SWAPSIZE=100\n"


def test_temporary_swap(board):
    swap.destroy(board.path, board)
    swap.create(board.path, MIB + 1, board)
    assert (board.path.stat().st_size, list(board.on)) == (2 * MIB, [str(board.path)])
    swap.destroy(board.path, board)
    assert (board.path.exists(), board.on, board.system.text("/etc/fstab")) == (False, {}, FSTAB)


@pytest.mark.parametrize("marker", ["/run/.containerenv", "/run/jetforge/unbooted"])
def test_the_machine_underneath_is_left_alone(board, marker):
    board.use("/dev/zram0", 0)
    board.put({marker: ""})
    board.refuses(MIB, "machine underneath", zram="disabled")
    assert swap.disk_needed(board.path, MIB, board) == 0


OTHER_LINES = [b"#/s none swap sw\n", b"/s2 none swap sw 0 0\r\n", b"/s /mnt ext4 loop\n", b"\n", b"\xff\n"]


@given(st.lists(st.sampled_from(OTHER_LINES)).map(b"".join), st.text("s \t\n\\#$04", min_size=1))
def test_fstab_keeps_every_other_byte(fstab, name):
    path = Path("/", name)
    edited = swap_boot.fstab_with(fstab, path)
    assert procfs.unescape(edited[len(fstab) :].split()[0]) == str(path)
    assert swap_boot.fstab_with(edited, path) == edited
    assert swap_boot.fstab_without(edited, path) == fstab
