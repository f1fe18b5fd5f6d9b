"""In order: what a user with no shell profile can import, and then what removal leaves."""

import json

import pytest

from lab import layers, roots
from lab.machine import run

PACKAGES = "/opt/jetforge/python3/packages"
WHERE_IS_CV2 = "import importlib.util as u, sys; print(u.find_spec('cv2').origin, sys.path)"


@pytest.fixture
def board(fleet):
    return fleet.board("nano1")


def test_each_package_is_proved_and_training_is_reported_apart(board):
    proofs = {path.stem: json.loads(path.read_bytes()) for path in board.path("/var/lib/jetforge/proofs").iterdir()}
    with_models = board.path("/opt/jetforge/paddle_ocr/models").exists()
    assert {name: proof["level"] for name, proof in proofs.items()} == {
        "python3": "cpu",
        "opencv_cuda": "cpu",
        "paddle": "cpu",
        "paddle_ocr": "cpu" if with_models else "imported",
    }
    assert proofs["paddle"]["notes"] == ["It can train on the cpu."]


@pytest.mark.parametrize("order", ["cv2, paddle, paddleocr", "paddleocr, paddle, cv2"])
def test_they_import_together_and_cv2_is_still_ours(board, order):
    script = f"import {order}; print(cv2.__file__, 'NVIDIA CUDA:' in cv2.getBuildInformation())"
    place, has_cuda = board.as_user("python3", "-c", script).split()[-2:]
    assert place.startswith(f"{PACKAGES}/opencv_cuda/") and has_cuda == "True"
    assert [path.parent.name for path in board.path(PACKAGES).glob("*/cv2")] == ["opencv_cuda"]


def test_a_run_ends_by_saying_what_to_import(fleet):
    assert 'nano1: ready: python3 -c "import cv2, paddle, paddleocr"' in fleet.play("-l", "nanos", "--check")


def test_removal_leaves_the_systems_python_as_it_was(fleet, board):
    output = fleet.play("-l", "nanos", "-e", "opencv_cuda_state=absent paddle_state=absent")
    assert "paddle_ocr: to be removed" in output and "python3: to be removed" in output
    fresh = layers.nano(layers=["cudnn", "python", "imaging", "cv2"])
    assert board.as_user("python3", "-sc", WHERE_IS_CV2) == roots.inside(fresh, "python3", "-sc", WHERE_IS_CV2)
    assert not board.path("/opt/jetforge").exists()
    listing = ["find", "usr/local/bin", "usr/local/lib", "usr/lib/python3", "!", "-path", "*__pycache__*"]
    assert sorted(run(*listing, cwd=board.path("/")).split()) == sorted(run(*listing, cwd=fresh).split())
