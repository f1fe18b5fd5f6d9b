import os
import shutil

import pytest
import yaml
from ansible_collections.jetforge.jetson.plugins.plugin_utils.image import settings
from ansible_collections.jetforge.jetson.plugins.plugin_utils.image.workshop import Workshop

from lab import disks, machine
from lab.cuda import put

FILES = {
    "etc/nv_tegra_release": "# R32 (release), REVISION: 7.1, BOARD: t210ref, EABI: aarch64\n",
    "etc/passwd": "root:x:0:0::/root:/bin/sh\n",
    "etc/fstab": "/dev/root / ext4 defaults 0 1\n",
    "etc/machine-id": "0123456789abcdef0123456789abcdef\n",
    "opt/kept": "kept\n" * 5000,
    "opt/zeros": "\0" * (1 << 20),
}


@pytest.fixture(scope="session")
def tiny_root(tmp_path_factory):
    machine.require("bubblewrap", "pigz", "xz-utils", "bmap-tools", "busybox-static")
    root = tmp_path_factory.mktemp("root")
    for name, text in FILES.items():
        put(root / name, text)
    for folder in ("bin", "proc", "sys", "dev", "run", "tmp", "usr/sbin"):
        (root / folder).mkdir(parents=True)
    shutil.copy("/bin/busybox", root / "bin/sh")
    return root


@pytest.fixture(scope="session")
def pristine(tiny_root, tmp_path_factory):
    return disks.make(tiny_root, tmp_path_factory.mktemp("base") / "base.img", 32 * disks.MIB)


@pytest.fixture
def image(pristine, tmp_path):
    return disks.copy(pristine, tmp_path / "base.img")


@pytest.fixture
def workshop(image, tmp_path, tmp_path_factory):
    """Makes a Workshop from the roles' defaults and the variables given, and clears up after it."""
    variables = {"image_base": image, "image_output": tmp_path / "golden.img", "image_work_space": "64M"}
    for role in ("recipe", "swap", "golden_image"):
        variables = yaml.safe_load((machine.REPOSITORY / f"roles/{role}/defaults/main.yml").read_text()) | variables
    made, run_folder = [], tmp_path_factory.mktemp("run")

    def make(controller=None, **more):
        chosen = settings.read(variables | {"image_free_space": "1M"} | more)
        made.append(Workshop(chosen, run_folder, controller or os.getpid()))
        return made[-1]

    yield make
    for each in made:
        each.discard()
