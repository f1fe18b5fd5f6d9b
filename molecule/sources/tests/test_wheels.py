"""The MXNet probe and Paddle-Lite's conversions, against upstream's x86 wheels, on the Nano's Python 3.6."""

import os
import platform
import shutil
import subprocess

import pytest

from lab.machine import REPOSITORY, cached, run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="upstream has no working arm64 wheels")
PYTHON = REPOSITORY / ".venv36/bin/python"
LITE = REPOSITORY / "roles/paddle_lite/files"
RUN_ON_X86 = """
import probe, paddlelite.lite as lite
config = lite.MobileConfig()
config.set_model_from_file(probe.convert("x86"))
predictor = lite.create_paddle_predictor(config)
predictor.get_input(0).resize([1, 1, probe.SIDE, probe.SIDE])
predictor.get_input(0).set_float_data(probe.PIXELS)
predictor.run()
probe.check(predictor.get_output(0).float_data())
"""


def python_with(requirement):
    """Returns a function that runs a Python 3.6 which has this wheel."""

    def make(folder):
        run(PYTHON, "-m", "pip", "install", f"--target={folder}", requirement, "numpy==1.19.4")
        # The cache outlives the clone whose interpreter pip has named.
        run("sed", "-i", "1s|^#!.*|#!/usr/bin/env python|", *folder.glob("bin/*"))

    packages = cached(f"wheels/{requirement}-python36", make)

    def python(folder, *arguments):
        path = f"{packages}/bin:{PYTHON.parent}:{os.environ['PATH']}"
        variables = {"PYTHONPATH": f"{packages}:{LITE}", "PATH": path, "LC_ALL": "C"}
        argv = [PYTHON, "-B", *arguments]
        return subprocess.run(argv, cwd=folder, env=os.environ | variables, capture_output=True, text=True)

    return python


@pytest.mark.parametrize("wheel", ["mxnet==1.9.1", "mxnet==1.8.0.post0"])
def test_mxnets_probe_passes_on_the_cpu_and_fails_where_the_build_has_no_cuda(tmp_path, wheel):
    python, probe = python_with(wheel), shutil.copy(REPOSITORY / "roles/mxnet/files/probe.py", tmp_path / "mxnet.py")
    assert python(tmp_path, probe, "cpu").returncode == 0
    assert "USE_CUDA=1" in python(tmp_path, probe, "gpu").stderr
    assert "hides the installed MXNet" in python(tmp_path, probe, "imported").stderr


@pytest.fixture(params=["paddlelite==2.13rc0", "paddlelite==2.7.1"])
def lite(request):
    return python_with(request.param)


def test_the_probes_model_converts_and_gives_what_the_probe_expects(tmp_path, lite):
    result = lite(tmp_path, "-c", RUN_ON_X86)
    assert result.returncode == 0, result.stderr


def save(lite, folder, program, weights):
    folder.parent.mkdir(parents=True, exist_ok=True)
    lite(folder.parent, "-c", f"import probe; probe.save_model(probe.Path({folder.name!r}))")
    (folder / "__model__").rename(folder / program)
    (folder / "__params__").rename(folder / weights)


def test_every_layout_of_a_saved_model_is_converted(tmp_path, lite):
    save(lite, tmp_path / "in/new", "inference.pdmodel", "inference.pdiparams")
    save(lite, tmp_path / "in/old", "model", "params")
    save(lite, tmp_path / "in/loose.v1/inner", "__model__", "w")
    save(lite, tmp_path / "in/pair/det", "__model__", "__params__")
    save(lite, tmp_path / "in/pair/rec", "a.pdmodel", "a.pdiparams")
    result = lite(tmp_path, LITE / "convert.py", "in", "out")
    assert result.returncode == 0, result.stderr
    made = sorted(str(path.relative_to(tmp_path / "out")) for path in tmp_path.glob("out/**/*.nb"))
    assert made == ["loose.v1.nb", "new.nb", "old.nb", "pair/det.nb", "pair/rec/a.nb"]


def test_a_damaged_model_is_named(tmp_path, lite):
    save(lite, tmp_path / "in/face", "__model__", "__params__")
    (tmp_path / "in/face/__model__").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "opt could not convert the model face" in lite(tmp_path, LITE / "convert.py", "in", "out").stderr
