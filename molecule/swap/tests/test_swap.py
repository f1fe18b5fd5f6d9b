"""Real swap and a true power cut, in a virtual machine with systemd. Each test starts where the one before ends."""

import json

import pytest

from tests.builds import JOBS, ROLES, kill, one_line, wait_until

MEMORY_MIB = 384
PATH = "/var/swap file"
BOOT_RULE = "/etc/tmpfiles.d/jetforge-build-swap.conf"
HUNGRY = (
    "-e",
    json.dumps({"jetson_frameworks": [str(ROLES / "hungry")], "jetson_build_dir": "/var/it's here"}),
)


@pytest.fixture
def machine(fleet):
    return fleet.machine("nano")


@pytest.fixture
def password(host):
    return host.ansible.get_variables()["ansible_become_password"]


def swap(fleet, *arguments, succeeds=True, **settings):
    variables = {"jetson_frameworks": [], "swap_path": PATH} | {f"swap_{name}": text for name, text in settings.items()}
    return one_line(fleet.play("-e", json.dumps(variables), *arguments, succeeds=succeeds))


def areas(host):
    """The kernel's own list, in whole MiB. It leaves out each file's first page."""
    rows = (line.split() for line in host.file("/proc/swaps").content_string.splitlines()[1:])
    return {row[0].replace("\\040", " "): round(int(row[2]) / 1024) for row in rows}


def build_swap_files(host):
    return host.check_output(f"find {JOBS}/*/work/ -maxdepth 1 -name '*swap*'").splitlines()


def boot_id(host):
    return host.file("/proc/sys/kernel/random/boot_id").content_string.strip()


def test_check_mode_makes_no_swap(fleet, host):
    assert "changed=1 " in swap(fleet, "--check", size="128M")
    assert not host.file(PATH).exists


def test_swap_is_made_once(fleet, host):
    swap(fleet, size="128M")
    assert areas(host) == {PATH: 128}
    assert (host.file(PATH).user, host.file(PATH).mode) == ("root", 0o600)
    assert "changed=0 " in swap(fleet, size="128 MiB")


def test_swap_is_resized(fleet, host):
    swap(fleet, size="200MB")
    assert areas(host) == {PATH: 200}


def test_swap_that_would_fill_the_disk_is_refused_and_the_old_stays(fleet, host):
    assert "disk" in swap(fleet, size="64G", succeeds=False)
    assert areas(host) == {PATH: 200}


def test_swap_is_kept_over_a_reboot(host, machine, password):
    before = boot_id(host)
    machine.reboot(password, MEMORY_MIB)
    assert boot_id(host) != before
    assert areas(host) == {PATH: 200}


def test_swap_is_removed(fleet, host):
    swap(fleet, state="absent")
    assert areas(host) == {}
    assert not host.file(PATH).exists
    assert host.file("/etc/fstab").content_string == "/dev/root / ext4 defaults 0 1\n"


def test_a_failed_build_takes_its_swap_away(fleet, host, machine, password):
    machine.ssh("touch /run/hungry-fails", password)
    assert "adding 1 GiB of swap for this build" in one_line(fleet.play(*HUNGRY, succeeds=False))
    machine.ssh("rm /run/hungry-fails", password)
    assert areas(host) == {}
    assert build_swap_files(host) == []
    assert not host.file(BOOT_RULE).exists


def test_a_build_with_swap_loses_its_power_and_the_next_run_finishes_it(fleet, host, machine, password):
    first_boot, generated = boot_id(host), f"{JOBS}/*/work/tree/answer.c"
    machine.ssh("touch /run/hungry-waits", password)
    controller = fleet.launch(*HUNGRY)
    wait_until(lambda: host.run(f"test -s {generated} && pgrep -x sleep").succeeded, controller, pause_s=2)
    assert list(areas(host).values()) == [1024]
    machine.cut_power()
    kill(controller)

    machine.boot(MEMORY_MIB)
    assert areas(host) == {}
    assert build_swap_files(host) == []
    assert host.run(f"test -s {generated}").failed, "the cut lost no data, so it proves nothing"

    assert "resuming" in fleet.play(*HUNGRY)
    assert host.check_output("hungry") == f"42 {first_boot}", "a finished compile was repeated"
    assert host.check_output("dpkg --verify jetforge-hungry") == ""
    assert areas(host) == {}
    assert host.file(JOBS).listdir() == []
    assert host.file("/var/it's here").listdir() == []
    assert not host.file(BOOT_RULE).exists
