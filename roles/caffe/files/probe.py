"""Proves Caffe to one level: imported, cpu or gpu. It runs in an empty folder."""

import os
import subprocess
import sys
from pathlib import Path

sys.path.remove(str(Path(__file__).resolve().parent))  # where this file is caffe.py
os.environ["GLOG_minloglevel"] = "2"  # noqa: SIM112 (glog's own spelling; it is read at import)

import caffe
import numpy

GROUPS, SIDE = 2, 6
NETWORK = """
force_backward: true
layer {{ name: "in" type: "Input" top: "in" input_param {{ shape {{ dim: [1, {groups}, {side}, {side}] }} }} }}
layer {{
  name: "out" type: "Convolution" bottom: "in" top: "out"
  convolution_param {{ num_output: {groups} group: {groups} kernel_size: 3 engine: {engine} }}
}}
"""


def check(what: str, found: numpy.ndarray, expected: numpy.ndarray) -> None:
    # From Orin on, cuDNN may multiply with ten bits of precision.
    if not numpy.allclose(found, expected, rtol=0, atol=0.005 * abs(expected).max()):
        sys.exit(f"{what} was {found.ravel()[:4]}, not {expected.ravel()[:4]}")


def convolve(engine: str) -> None:
    """One convolution, through a saved model, forward and backward."""
    Path("one.prototxt").write_text(NETWORK.format(groups=GROUPS, side=SIDE, engine=engine))
    random, inner = numpy.random.RandomState(0), SIDE - 2
    shapes = [(GROUPS, SIDE, SIDE), (GROUPS, 3, 3), (GROUPS, 1, 1), (GROUPS, inner, inner)]
    pixels, kernel, bias, slope = (random.uniform(-1, 1, shape) for shape in shapes)
    net = caffe.Net("one.prototxt", caffe.TEST)
    net.params["out"][0].data[:, 0], net.params["out"][1].data[:] = kernel, bias.ravel()
    net.save("one.caffemodel")
    net = caffe.Net("one.prototxt", caffe.TEST, weights="one.caffemodel")
    output = net.forward(**{"in": pixels[None]})["out"][0]
    net.backward(out=slope[None])

    windows = {(y, x): pixels[:, y : y + inner, x : x + inner] for y in range(3) for x in range(3)}
    expected = bias + sum(kernel[:, y, x, None, None] * window for (y, x), window in windows.items())
    gradient = numpy.stack([(slope * windows[tap]).sum(axis=(1, 2)) for tap in sorted(windows)], axis=1)
    check(f"a convolution by the {engine} engine", output, expected)
    check(f"its gradient by the {engine} engine", net.params["out"][0].diff.reshape(GROUPS, 9), gradient)


def imported() -> None:
    if not os.path.realpath(caffe.__file__).startswith("/opt/jetforge/"):
        sys.exit(f"{caffe.__file__} hides the installed pycaffe")
    said = subprocess.check_output(["caffe", "--version"]).decode()
    if caffe.__version__ not in said:
        sys.exit(f"the caffe on PATH is '{said.strip()}', and pycaffe is {caffe.__version__}")


def cpu() -> None:
    Path("orange.ppm").write_bytes(b"P6 1 1 255\n" + bytes([255, 102, 0]))
    picture = caffe.io.resize_image(caffe.io.load_image("orange.ppm"), (2, 3))
    check("an enlarged orange pixel", picture, numpy.tile([1, 0.4, 0], (2, 3, 1)))
    caffe.set_mode_cpu()
    convolve("CAFFE")


def gpu() -> None:
    """Caffe aborts where it cannot use the GPU. Its own engine runs this build's kernels; the default one is cuDNN."""
    caffe.set_device(0)
    caffe.set_mode_gpu()
    convolve("CAFFE")
    convolve("DEFAULT")


if __name__ == "__main__":
    {"imported": imported, "cpu": cpu, "gpu": gpu}[sys.argv[1]]()
