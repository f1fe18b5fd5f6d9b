"""Proves darknet to one level: imported, cpu or gpu. It runs in an empty folder."""

import ctypes
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any, List

SIDE = 4
PIXELS = [float(7 * index % 11) for index in range(SIDE * SIDE)]
KERNEL = [1.0, -2.0, 3.0, 0.5, 2.0, -1.0, 4.0, 0.0, -3.0]
BIAS = 0.25
NETWORK = f"""
[net]
batch=1
width={SIDE}
height={SIDE}
channels=1

[convolutional]
filters=1
size=3
stride=1
pad=0
activation=linear
"""


class Metadata(ctypes.Structure):
    _fields_ = (("classes", ctypes.c_int), ("names", ctypes.POINTER(ctypes.c_char_p)))


class Image(ctypes.Structure):
    _fields_ = (*((side, ctypes.c_int) for side in "whc"), ("data", ctypes.POINTER(ctypes.c_float)))


def floats(values: List[float]) -> Any:
    return (ctypes.c_float * len(values))(*values)


def check_convolution(output: Any) -> None:
    expected = [
        BIAS + sum(weight * PIXELS[(y + tap // 3) * SIDE + x + tap % 3] for tap, weight in enumerate(KERNEL))
        for y in range(2)
        for x in range(2)
    ]
    # From Orin on, cuDNN may multiply with ten bits of precision.
    if not all(abs(found - right) < 0.1 for found, right in zip(output[:4], expected)):
        sys.exit(f"a convolution gave {output[:4]}, not {expected}")


def imported(darknet: ctypes.CDLL) -> None:
    if b"usage" not in subprocess.check_output(["darknet"], stderr=subprocess.STDOUT):
        sys.exit("the darknet on PATH printed no usage line")
    darknet.get_metadata.restype = Metadata
    coco = darknet.get_metadata(b"cfg/coco.data")
    if coco.classes != 80 or coco.names[16] != b"dog":
        sys.exit("cfg/coco.data and data/coco.names were not found from another folder")


def cpu(darknet: ctypes.CDLL) -> None:
    """A build with CUDA loads no network without a GPU, so this calls the two halves of its CPU convolution."""
    columns, output, one = floats([0.0] * 36), floats([BIAS] * 4), ctypes.c_float(1)
    darknet.im2col_cpu(floats(PIXELS), 1, SIDE, SIDE, 3, 1, 0, columns)
    darknet.gemm_cpu(0, 0, 1, 4, 9, one, floats(KERNEL), 9, columns, 4, one, output, 4)
    check_convolution(output)
    Path("orange.ppm").write_bytes(b"P6 1 1 255\n" + bytes([255, 102, 0]))
    darknet.load_image_color.restype = Image
    colour = [round(value, 2) for value in darknet.load_image_color(b"orange.ppm", 0, 0).data[:3]]
    if colour != [1, 0.4, 0]:
        sys.exit(f"an orange pixel was read as {colour}")


def gpu(darknet: ctypes.CDLL) -> None:
    # darknet prints a CUDA error and aborts, which would lose a buffered line.
    libc = ctypes.CDLL(None)
    libc.setbuf(ctypes.c_void_p.in_dll(libc, "stdout"), None)
    Path("one.cfg").write_text(NETWORK)
    Path("one.weights").write_bytes(struct.pack("=iiiq10f", 0, 2, 0, 0, BIAS, *KERNEL))
    darknet.cuda_set_device(0)
    darknet.load_network.restype = ctypes.c_void_p
    darknet.network_predict.restype = ctypes.POINTER(ctypes.c_float)
    network = ctypes.c_void_p(darknet.load_network(b"one.cfg", b"one.weights", 0))
    check_convolution(darknet.network_predict(network, floats(PIXELS)))


if __name__ == "__main__":
    {"imported": imported, "cpu": cpu, "gpu": gpu}[sys.argv[1]](ctypes.CDLL("libdarknet.so"))
