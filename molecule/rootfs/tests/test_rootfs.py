"""A root directory is provisioned through site.yml, with a kill on the way."""

import contextlib
import json
import os
import re
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from lab import roots
from lab.machine import EMULATED, run
from tests.builds import Witness, kill, one_line, saxpy, wait_until

PROVED = "reached the proof level cpu"
X86 = re.compile(rb"\x7fELF.{14}\x3e\x00", re.DOTALL)


@pytest.fixture
def root(fleet):
    return fleet.root("image")


def processes(condition):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if condition(folder):
                found.append(folder)
    return found


def running_in(root):
    return processes(lambda process: (process / "root").samefile(root))


def mounting(root):
    """The processes in whose mount namespace any of the root is mounted."""
    inner = Path("/", root.relative_to(run("findmnt", "--noheadings", "--output=TARGET", "--target", root).strip()))
    return processes(lambda process: str(inner) in (process / "mountinfo").read_text())


def is_x86(path):
    with path.open("rb") as stream:
        return bool(X86.match(stream.read(20)))


def assert_left_alone(root):
    deadline = time.monotonic() + 10
    while mounting(root) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not mounting(root)
    assert not running_in(root)
    assert not os.path.lexists(root / "usr/sbin/policy-rc.d")
    assert (root / "etc/resolv.conf").read_bytes() == (roots.nano() / "etc/resolv.conf").read_bytes()
    assert not list((root / "tmp").iterdir())


def test_a_killed_controller_leaves_nothing_and_the_next_run_finishes(fleet, root):
    controller = fleet.launch()
    witness = Witness(SimpleNamespace(path=lambda inner: root / inner[1:]), controller)
    wait_until(lambda: len(witness.compiles()) >= 30, controller)
    assert mounting(root)
    assert running_in(root)
    kill(controller)
    assert_left_alone(root)
    finished = len(witness.compiles())

    output = fleet.play()
    assert "resuming darknet" in output
    assert PROVED in output
    assert ("Running at native speed" in output) == EMULATED
    assert "Emulating" not in output
    assert finished < len(witness.compiles())
    assert set(witness.compiles().values()) == {1}
    assert_left_alone(root)


def test_a_second_run_changes_nothing(fleet):
    assert "changed=0" in fleet.play()


def test_nothing_of_x86_is_in_the_root(root):
    regular = [path for path in root.rglob("*") if not path.is_symlink() and path.is_file()]
    assert root / "opt/jetforge/darknet/bin/darknet" in regular
    assert [path for path in regular if is_x86(path)] == []


def test_any_user_can_be_become_without_sudo(fleet, root, tmp_path):
    (root / "usr/bin/sudo").unlink()
    task = {"shell": "echo $(id -un) $(uname -m) > ~/note", "become": True, "become_user": roots.USER}
    (tmp_path / "own.yml").write_text(json.dumps([{"hosts": "image", "gather_facts": False, "tasks": [task]}]))
    fleet.play(playbook=tmp_path / "own.yml")
    assert (root / "home" / roots.USER / "note").read_text() == f"{roots.USER} aarch64\n"


@pytest.mark.skipif(not EMULATED, reason="an arm64 machine runs the root's own tools")
def test_a_gcc_that_differs_from_its_x86_twin_is_emulated(fleet, root):
    specs = roots.inside(root, "gcc-11", "-dumpspecs").replace("*cc1_options:\n", "*cc1_options:\n-fsigned-char ")
    (root / "usr/lib/gcc/aarch64-linux-gnu/11/specs").write_text(specs)
    output = one_line(fleet.play(*saxpy(2)))
    assert re.findall(r"Emulating [^(]*", output) == ["Emulating gcc: its x86 build changes the sample c-lto "]
    assert "with the same output: binutils, CUDA back ends, nvcc" in output
    assert PROVED in output
