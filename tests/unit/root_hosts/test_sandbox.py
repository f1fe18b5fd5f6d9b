import json
import os
import platform
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.plugin_utils import sandbox

from lab import machine

MIB = 1 << 20


def shell(box, script):
    result = box.run(["/bin/sh", "-c", script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def snapshot(root):
    def content(path):
        return path.readlink() if path.is_symlink() else path.is_dir() or path.read_bytes()

    return {path: content(path) for path in root.rglob("*")}


def ends(descriptor):
    return bool(select.select([descriptor], [], [], 10)[0])


@pytest.mark.parametrize("resolver", ["absent", "file", "dangling link"])
def test_a_root_is_furnished_and_left_as_it_was(root, enter, tmp_path, resolver):
    if resolver == "file":
        (root / "etc/resolv.conf").write_text("nameserver 192.0.2.1\n")
    elif resolver == "dangling link":
        (root / "etc/resolv.conf").symlink_to("../run/systemd/resolve/stub-resolv.conf")
    before = snapshot(root)
    box = enter(root)
    assert shell(box, "cat /etc/resolv.conf") == Path("/etc/resolv.conf").read_text()
    assert shell(box, "policy-rc.d ssh start; echo $?") == "101\n"
    shell(box, "test -c /dev/null -a -d /proc/1 && echo x > /tmp/x && echo x > /run/x")
    assert str(tmp_path) not in Path("/proc/self/mountinfo").read_text()
    assert enter(root) == box
    sandbox.stop(tmp_path, str(root))
    assert snapshot(root) == before


@pytest.mark.skipif(platform.machine() == "aarch64", reason="there is nothing to hide")
def test_the_cpu_looks_like_a_jetsons(root, enter):
    cpuinfo = shell(enter(root), "cat /proc/cpuinfo")
    assert cpuinfo.count("asimd") == os.cpu_count()
    assert "sse" not in cpuinfo


def test_all_ends_with_a_killed_controller(root, enter):
    before = snapshot(root)
    with subprocess.Popen(["sleep", "60"]) as controller:
        box = enter(root, controller=controller.pid)
        shell(box, "setsid sleep 600 < /dev/null > /dev/null 2>&1 &")
        children = Path(f"/proc/{box.init}/task/{box.init}/children").read_text().split()
        watched = [os.pidfd_open(int(pid)) for pid in (box.keeper, box.init, *children)]
        controller.kill()
    assert len(children) == 2
    assert all(map(ends, watched))
    assert snapshot(root) == before
    assert not Path(box.shared).exists()


def test_the_next_run_clears_up_after_a_killed_keeper(root, enter, tmp_path):
    before = snapshot(root)
    box = enter(root)
    init = os.pidfd_open(box.init)
    os.kill(box.keeper, signal.SIGKILL)
    assert ends(init)
    assert enter(root) != box
    sandbox.stop(tmp_path, str(root))
    assert snapshot(root) == before
    assert not Path(box.shared).exists()


def test_a_partition_of_an_image_is_a_root(root, enter, tmp_path):
    image = tmp_path / "card.img"
    image.write_bytes(b"\xaa" * MIB)
    machine.run("mke2fs", "-q", "-t", "ext4", "-d", root, "-E", f"offset={MIB},nodiscard", image, "16M")
    shell(enter(image, MIB, 16 * MIB), "echo kept > /etc/note")
    sandbox.stop(tmp_path, str(image))
    assert machine.run("losetup", "--associated", image) == ""
    assert machine.run("debugfs", "-R", "cat /etc/note", f"{image}?offset={MIB}") == "kept\n"
    assert image.read_bytes()[:MIB] == b"\xaa" * MIB


def test_programs_that_nothing_here_can_run_get_the_command_that_installs_qemu(root, enter):
    with (root / "bin/busybox").open("r+b") as program:
        program.seek(18)
        program.write(b"\xfe\xfe")  # e_machine
    with pytest.raises(JetforgeError, match="sudo apt-get install qemu-user-static"):
        enter(root)


def test_a_crashing_ldconfig_gets_the_command_that_replaces_qemu(root, enter):
    (root / "bin/ldconfig").write_text("#!/bin/sh\nkill -SEGV $$\n")
    (root / "bin/ldconfig").chmod(0o755)
    with pytest.raises(JetforgeError, match="--only-upgrade qemu-user-static"):
        enter(root)


def test_an_ordinary_user_is_told_to_use_sudo(root, enter, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(JetforgeError, match=r"needs root's rights\. Run: sudo /"):
        enter(root)


@pytest.mark.parametrize(("inner", "complaint"), [("nowhere", "There is no"), ("etc", "not a root file system")])
def test_what_is_no_root_is_refused(root, enter, inner, complaint):
    with pytest.raises(JetforgeError, match=complaint):
        enter(root / inner)


def test_ansible_sends_files_and_becomes_root_without_sudo(root, tmp_path):
    for name in ("mkdir", "chmod", "rm"):
        (root / "bin" / name).symlink_to("busybox")
    (tmp_path / "note.sh").write_text("#!/bin/sh\necho $USER > /etc/note\n")
    host = {"ansible_connection": "jetforge.jetson.rootfs", "ansible_host": str(root), "ansible_become": True}
    (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": {"image": host}}}))
    ansible = Path(sys.executable).with_name("ansible")
    task = ["-m", "script", "-a", tmp_path / "note.sh"]
    machine.run(ansible, "image", "-i", tmp_path / "hosts.json", *task, cwd=machine.REPOSITORY)
    assert (root / "etc/note").read_text() == "root\n"
    assert not (root / "root").exists()
