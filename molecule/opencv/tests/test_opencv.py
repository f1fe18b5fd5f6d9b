"""In order: what a user with no shell profile finds, and then what removal leaves."""

import json

import pytest

from lab import layers, roots
from lab.machine import run

PREFIX = "/opt/jetforge/opencv_cuda"
WHERE_IS_CV2 = "import importlib.util as u, sys; print(u.find_spec('cv2').origin, sys.path)"
PROJECT = """
cmake_minimum_required(VERSION 3.10)
project(user C)
find_package(OpenCV 4 REQUIRED)
"""


@pytest.fixture
def root(fleet):
    return fleet.root("pc")


def as_nobody(root, *argv):
    user = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
    return roots.inside(root, *user, "env", "-i", "PATH=/usr/local/bin:/usr/bin:/bin", *argv)


def test_both_packages_are_proved_and_the_kernels_are_the_nanos(fleet, root):
    for name in ("python3", "opencv_cuda"):
        assert json.loads((root / f"var/lib/jetforge/proofs/{name}.json").read_bytes())["level"] == "cpu"
    (manifest,) = fleet.store.glob("artifacts/opencv_cuda-*.json")
    assert json.loads(manifest.read_bytes())["gpu_architectures"] == [53]


def test_python_finds_it_before_the_stock_one(root):
    script = "import cv2, os; print(cv2.__version__, len(os.listdir(cv2.data.haarcascades)) > 0)"
    assert as_nobody(root, "python3", "-c", script).split() == ["4.12.0", "True"]


def test_pkg_config_and_cmake_find_it_before_the_stock_one(root):
    assert f"-L{PREFIX}/lib" in as_nobody(root, "pkg-config", "--libs", "opencv4")
    assert as_nobody(root, "opencv_version") == "4.12.0\n"
    (root / "tmp/user").mkdir(exist_ok=True)
    (root / "tmp/user/CMakeLists.txt").write_text(PROJECT)
    output = as_nobody(root, "CC=gcc-11", "cmake", "-S/tmp/user", "-B/tmp/user-build")
    assert f"Found OpenCV: {PREFIX} " in output


def test_pip_sees_it_as_installed(root):
    output = roots.inside(root, "/opt/jetforge/python3/bin/pip", "install", "--no-index", "opencv-python>=4.6")
    assert "already satisfied: opencv-python" in output


def test_the_probe_names_a_copy_that_hides_it(root):
    copy = "/usr/local/lib/python3.11/dist-packages/cv2.py"
    (root / copy[1:]).touch()
    try:
        with pytest.raises(RuntimeError, match=f"finds {copy}, which hides"):
            as_nobody(root, "python3", "/var/lib/jetforge/probes/opencv_cuda.py", "imported")
    finally:
        (root / copy[1:]).unlink()


def test_removal_leaves_the_systems_python_as_it_was(fleet, root):
    assert "python3: to be removed" in fleet.play("-e", "opencv_cuda_state=absent")
    fresh = layers.nano(layers=["cudnn", "python", "imaging", "cv2"])
    assert as_nobody(root, "python3", "-c", WHERE_IS_CV2) == as_nobody(fresh, "python3", "-c", WHERE_IS_CV2)
    assert not (root / "opt/jetforge").exists()
    listing = [
        "find",
        "usr/local/bin",
        "usr/local/lib",
        "usr/lib/python3",
        "etc/ld.so.conf.d",
        "!",
        "-path",
        "*__pycache__*",
    ]
    assert sorted(run(*listing, cwd=root).splitlines()) == sorted(run(*listing, cwd=fresh).splitlines())
