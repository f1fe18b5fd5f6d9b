import os
import shutil
from pathlib import Path

import pytest
from ansible_collections.jetforge.jetson.plugins.plugin_utils import sandbox

from lab import machine


@pytest.fixture(scope="session")
def busybox():
    machine.require("bubblewrap", "busybox-static", "e2fsprogs")
    return Path("/bin/busybox")


@pytest.fixture
def root(tmp_path, busybox):
    """The smallest root that has a shell. It is of this machine's own architecture, so it is quick."""
    folder = tmp_path / "a $root's föld"
    for name in ("bin", "etc", "proc", "sys", "dev", "run", "tmp", "usr/sbin"):
        (folder / name).mkdir(parents=True)
    shutil.copy(busybox, folder / "bin")
    for name in ("sh", "cat", "echo", "sleep", "setsid"):
        (folder / "bin" / name).symlink_to("busybox")
    return folder


@pytest.fixture
def enter(tmp_path):
    entered = []

    def start(path, *partition, controller=None):
        entered.append(str(path))
        return sandbox.start(tmp_path, str(path), sandbox.Partition(*partition), controller or os.getpid())

    yield start
    for path in entered:
        sandbox.stop(tmp_path, path)
