"""Proves OpenCV to one level: imported, cpu or gpu. Each interpreter that has its bindings runs this."""

import ctypes
import importlib
import importlib.util
import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

PREFIX = "/opt/jetforge/opencv_cuda"
SIDE = 8
BIAS = -20.25
NETWORK = f"""
[net]
width={SIDE}
height={SIDE}
channels=1

[convolutional]
filters=1
size=3
stride=1
pad=0
activation=leaky
"""

numpy = importlib.import_module("numpy")
PIXELS = (numpy.arange(SIDE * SIDE, dtype="float32") * 7 % 11).reshape(SIDE, SIDE)
KERNEL = numpy.array([[1, -2, 3], [0.5, 2, -1], [4, 0, -3]], "float32")


def load() -> Any:
    place = getattr(importlib.util.find_spec("cv2"), "origin", None) or "nothing"
    if not re.match(r"/opt/jetforge/[^/]+/packages/opencv_cuda/", place):
        sys.exit(
            f"`import cv2` in {sys.executable} finds {place}, which hides the CUDA build. "
            "Remove it with the pip that installed it: pip uninstall opencv-python, or its -contrib or -headless kin."
        )
    os.environ["OPENCV_LOG_LEVEL"] = "INFO"  # at which dnn tells of each layer that it leaves to the CPU
    return importlib.import_module("cv2")


def compare(what: str, found: Any, expected: Any) -> None:
    if found.size != expected.size or not numpy.allclose(found.ravel(), expected.ravel(), rtol=1e-2, atol=1e-2):
        sys.exit(f"{what} gave {found.ravel()[:4]}, not {expected.ravel()[:4]}")


def convolve(cv2: Any, backend: int, target: int) -> None:
    Path("one.cfg").write_text(NETWORK)
    Path("one.weights").write_bytes(struct.pack("=iiiq10f", 0, 2, 0, 0, BIAS, *KERNEL.ravel()))
    network = cv2.dnn.readNetFromDarknet("one.cfg", "one.weights")
    network.setPreferableBackend(backend)
    network.setPreferableTarget(target)
    network.setInput(PIXELS[None, None])
    places = range(SIDE - 2)
    sums = numpy.array([(PIXELS[y : y + 3, x : x + 3] * KERNEL).sum() + BIAS for y in places for x in places])
    compare("a convolution", network.forward(), numpy.maximum(sums, sums / 10))


def convolve_with_cudnn(cv2: Any) -> None:
    """Where dnn cannot use CUDA, it gives the right answer on the CPU, and only logs that."""
    streams = {number: os.dup(number) for number in (1, 2)}
    with Path("log").open("wb") as log:
        try:
            for number in streams:
                os.dup2(log.fileno(), number)
            convolve(cv2, cv2.dnn.DNN_BACKEND_CUDA, cv2.dnn.DNN_TARGET_CUDA)
        finally:
            ctypes.CDLL(None).fflush(None)
            for number, original in streams.items():
                os.dup2(original, number)
    fallback = re.search(r".*(switching to CPU|fallback to the CPU(?!.*__NetInputLayer__)).*", Path("log").read_text())
    if fallback:
        sys.exit(f"dnn did not run on the GPU: {fallback.group(0)}")


def imported(cv2: Any) -> None:
    if not re.search(r"NVIDIA CUDA: +YES", cv2.getBuildInformation()):
        sys.exit("cv2 has loaded an OpenCV library without CUDA")
    if shutil.which("pkg-config"):
        found = subprocess.check_output(["pkg-config", "--variable=prefix", "opencv4"]).decode().strip()
        if found != PREFIX:
            sys.exit(f"pkg-config finds the opencv4.pc of {found}, which hides the CUDA build")


def cpu(cv2: Any) -> None:
    compare("a matrix product", cv2.gemm(PIXELS, PIXELS, 1, None, 0), PIXELS @ PIXELS)
    if hasattr(cv2, "dnn"):
        convolve(cv2, cv2.dnn.DNN_BACKEND_OPENCV, cv2.dnn.DNN_TARGET_CPU)


def gpu(cv2: Any) -> None:
    """A short build has fewer modules, but even core has a kernel."""
    pixels = cv2.cuda_GpuMat(PIXELS)
    compare("convertTo", pixels.convertTo(cv2.CV_32F, alpha=2.0, beta=1.0).download(), PIXELS * 2 + 1)
    if hasattr(cv2.cuda, "add"):
        compare("cuda.add", cv2.cuda.add(pixels, pixels).download(), PIXELS * 2)
    if hasattr(cv2.cuda, "resize"):
        larger = cv2.cuda.resize(pixels, (2 * SIDE, 2 * SIDE), interpolation=cv2.INTER_NEAREST)
        compare("cuda.resize", larger.download(), PIXELS.repeat(2, 0).repeat(2, 1))
    if hasattr(cv2, "dnn") and re.search(r"cuDNN: +YES", cv2.getBuildInformation()):
        convolve_with_cudnn(cv2)


if __name__ == "__main__":
    {"imported": imported, "cpu": cpu, "gpu": gpu}[sys.argv[1]](load())
