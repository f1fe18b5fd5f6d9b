"""Proves NCCL to one level: imported, where it links, or gpu, where it communicates."""

import ctypes
import os
import re
import sys
from pathlib import Path
from typing import Any

PREFIX = "/opt/jetforge/nccl"
FLOAT32, SCALAR_ON_HOST, SYSTEM_ERROR = 7, 1, 2
VALUES = [float(7 * index % 11) for index in range(1024)]
FACTOR = 2.5


class UniqueId(ctypes.Structure):
    _fields_ = (("internal", ctypes.c_byte * 128),)


def call(library: ctypes.CDLL, function: str, *arguments: Any) -> None:
    status = getattr(library, function)(*arguments)
    if status:
        sys.exit(f"{function} failed with status {status}")


def imported(nccl: ctypes.CDLL) -> None:
    loaded = next(line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libnccl." in line)
    if not loaded.startswith(PREFIX):
        sys.exit(f"{loaded} hides the installed NCCL. Remove it, or the package libnccl2 if that owns it")
    version = ctypes.c_int()
    call(nccl, "ncclGetVersion", ctypes.byref(version))
    if not re.search(rb"NCCL_VERSION_CODE +%d\b" % version.value, Path("/usr/include/nccl.h").read_bytes()):
        sys.exit(f"the library is version {version.value}, and nccl.h is not")


def communicator(nccl: ctypes.CDLL) -> ctypes.c_void_p:
    os.environ.update(NCCL_SOCKET_IFNAME="lo", NCCL_DEBUG="WARN")
    name, made = UniqueId(), ctypes.c_void_p()
    status = nccl.ncclGetUniqueId(ctypes.byref(name)) or nccl.ncclCommInitRank(ctypes.byref(made), 1, name, 0)
    if status:
        nccl.ncclGetLastError.restype = ctypes.c_char_p
        # Code for another GPU is a CUDA error. A system error is the board's: its NVML, or its lack of a PCI tree.
        verdict = "This host rules it out: " * (status == SYSTEM_ERROR) + "NCCL links, but does not communicate"
        sys.exit(f"{verdict} (status {status}). {nccl.ncclGetLastError(None).decode()}")
    return made


def gpu(nccl: ctypes.CDLL) -> None:
    """With one rank, a plain sum is a copy; a scaled one runs a kernel."""
    cuda, context, memory = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
    values = (ctypes.c_float * len(VALUES))(*VALUES)
    size, count = ctypes.c_size_t(ctypes.sizeof(values)), ctypes.c_size_t(len(values))
    call(cuda, "cuInit", 0)
    call(cuda, "cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call(cuda, "cuCtxSetCurrent", context)
    call(cuda, "cuMemAlloc_v2", ctypes.byref(memory), size)
    call(cuda, "cuMemcpyHtoD_v2", memory, values, size)
    ranks, scaled_sum, factor = communicator(nccl), ctypes.c_int(), ctypes.byref(ctypes.c_float(FACTOR))
    call(nccl, "ncclRedOpCreatePreMulSum", ctypes.byref(scaled_sum), factor, FLOAT32, SCALAR_ON_HOST, ranks)
    call(nccl, "ncclAllReduce", memory, memory, count, FLOAT32, scaled_sum, ranks, None)
    call(cuda, "cuMemcpyDtoH_v2", values, memory, size)
    call(nccl, "ncclCommDestroy", ranks)
    if list(values) != [FACTOR * value for value in VALUES]:
        sys.exit(f"an all-reduce of {VALUES[:4]} times {FACTOR} gave {values[:4]}")


if __name__ == "__main__":
    {"imported": imported, "gpu": gpu}[sys.argv[1]](ctypes.CDLL("libnccl.so.2"))
