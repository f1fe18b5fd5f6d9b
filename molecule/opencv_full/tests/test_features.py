"""The default recipe, built in a root and installed on a board: each feature does some work there."""

import json
import subprocess
import textwrap

import pytest

from lab import roots
from lab.machine import require


@pytest.fixture
def board(fleet):
    return fleet.board("nano1")


@pytest.fixture
def display():
    """The board shares this machine's network, and so its abstract sockets."""
    require("xvfb")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-ac"], stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def answer(board, script, *variables):
    """The value that the script gives to `found`."""
    program = f"import json, cv2, numpy\n{textwrap.dedent(script)}\nprint(json.dumps(found))"
    return json.loads(board.as_user(*variables, "python3", "-c", program).splitlines()[-1])


def apt_install(board, *packages):
    board.execute("apt-get", "install", "--yes", "--no-install-recommends", *packages)


def test_it_is_proved_and_the_kernels_are_the_nanos(fleet, board):
    assert json.loads(board.path("/var/lib/jetforge/proofs/opencv_cuda.json").read_bytes())["level"] == "cpu"
    (manifest,) = fleet.store.glob("artifacts/opencv_cuda-*.json")
    assert json.loads(manifest.read_bytes())["gpu_architectures"] == [53]


def test_it_has_the_cuda_and_contrib_modules(board):
    names = answer(board, "found = dir(cv2) + dir(cv2.cuda)")
    assert {"add", "resize", "createGaussianFilter", "cvtColor", "dnn", "xfeatures2d", "ximgproc"} <= set(names)


def test_gstreamer_and_v4l_are_camera_back_ends(board):
    script = "from cv2.videoio_registry import *; found = [getBackendName(each) for each in getCameraBackends()]"
    assert {"GSTREAMER", "V4L2"} <= set(answer(board, script))


def test_gstreamer_gives_a_frame(board):
    apt_install(board, "gstreamer1.0-plugins-base")
    script = """
        pipeline = "videotestsrc pattern=red ! video/x-raw,format=BGR,width=64,height=48 ! appsink"
        frame = cv2.VideoCapture(pipeline, cv2.CAP_GSTREAMER).read()[1]
        found = [frame.shape, frame[9, 9].tolist()]
    """
    assert answer(board, script) == [[48, 64, 3], [0, 0, 255]]


def test_ffmpeg_reads_the_film_that_it_wrote(board):
    script = """
        writer = cv2.VideoWriter("film.avi", cv2.CAP_FFMPEG, cv2.VideoWriter_fourcc(*"FFV1"), 10, (64, 48))
        for grey in (10, 100, 200):
            writer.write(numpy.full((48, 64, 3), grey, "uint8"))
        writer.release()
        film = cv2.VideoCapture("film.avi", cv2.CAP_FFMPEG)
        found = [film.read()[1].mean() for _ in range(3)]
    """
    assert answer(board, script) == [10, 100, 200]


def test_gtk_shows_a_window(board, display):
    script = """
        cv2.imshow("picture", numpy.zeros((300, 400), "uint8"))
        cv2.waitKey(2000)
        found = [cv2.currentUIFramework(), cv2.getWindowImageRect("picture")[2:]]
    """
    assert answer(board, script, f"DISPLAY={display}") == ["GTK3", [400, 300]]


def test_a_frozen_program_runs_without_the_install(board):
    apt_install(board, "binutils", "python3-dev")
    board.execute("/opt/jetforge/python3/bin/pip", "install", "pyinstaller==6.22.0")
    program = "import cv2; print(cv2.add((1.0,), (2.0,))[0][0], 'NVIDIA CUDA:' in cv2.getBuildInformation())"
    board.path(f"/home/{roots.USER}/app.py").write_text(program)
    board.as_user("python3", "-m", "PyInstaller", "--noconfirm", "app.py")
    board.execute("mv", "/opt/jetforge", "/opt/away")
    try:
        assert board.as_user("dist/app/app") == "3.0 True\n"
    finally:
        board.execute("mv", "/opt/away", "/opt/jetforge")
