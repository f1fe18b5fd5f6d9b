"""JetPack 4's CMake is to be had for x86 only. It reads the arm64 root's CUDA, since configure links none of it."""

import base64
import os
import re
import sys
import sysconfig
import zipfile

import pytest

from lab import layers, opencv
from lab.machine import EMULATED, REPOSITORY, require, run
from scripts import support

from ansible_collections.jetforge.jetson.plugins.module_utils import placeholders, tree  # isort: skip


@pytest.mark.skipif(not EMULATED, reason="there is no CMake 3.10 for arm64")
def test_the_nanos_recipe_configures_with_cmake_3_10(tmp_path):
    require("g++", "make", "pkg-config")
    with zipfile.ZipFile(layers.wheel("cmake==3.10.3", "manylinux1_x86_64", "--python-version=3.6")) as wheel:
        wheel.extractall(tmp_path)
    cmake = tmp_path / "cmake/data/bin/cmake"
    cmake.chmod(0o755)
    root, folder = layers.nano(layers=["cudnn", "python", "imaging", "cv2"]), tmp_path / "tree"
    (folder / "build").mkdir(parents=True)
    for name, archive in opencv.sources("4.12.0.88").items():
        (folder / name).mkdir()
        run("tar", "-xf", archive, "-C", folder / name, "--strip-components=1")

    here = [
        f"-DCUDNN_LIBRARY={root / layers.LIBRARIES}/libcudnn.so",
        f"-DCUDNN_INCLUDE_DIR={root}/usr/include",
        f"-DPYTHON3_EXECUTABLE={sys.executable}",
        f"-DPYTHON3_INCLUDE_DIR={sysconfig.get_path('include')}",
        f"-DPYTHON3_LIBRARY={sysconfig.get_config_var('LIBDIR')}/{sysconfig.get_config_var('LDLIBRARY')}",
    ]
    settings = {"opencv_cuda_features": ["cudnn", "v4l"], "opencv_cuda_cmake_options": here}
    build = support.planned(["opencv_cuda"], support.facts_of("4.6"), **settings).items["opencv_cuda"].build
    places = {"cuda_home": root / "usr/local/cuda-11.8", "tree": folder, "stage": tmp_path / "stage", "jobs": 1}
    recipe = placeholders.expand(build["recipe"], build["values"] | places)
    own = REPOSITORY / "roles/opencv_cuda/files"
    tree.edit(folder, recipe, {name: base64.b64encode((own / name).read_bytes()) for name in recipe["own_files"]})

    configure = recipe["steps"][0]
    output = run(cmake, *configure["run"][1:], cwd=folder / "build", env={**os.environ, "QEMU_LD_PREFIX": str(root)})
    assert re.search(r"CMake: +3\.10", output)
    assert [pattern for pattern in configure["expect"] if not re.search(pattern, output, re.MULTILINE)] == []
    kernel = next(folder.glob("build/modules/core/**/*gpu_mat.cu.o.Release.cmake"))
    assert 'set(CUDA_NVCC_EXECUTABLE "nvcc")' in kernel.read_text()
