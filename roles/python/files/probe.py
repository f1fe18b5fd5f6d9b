"""Proves a Python environment to one level: imported or cpu. Its interpreter runs this, under its name."""

import importlib
import importlib.util
import sys
from pathlib import Path

NAME = Path(__file__).stem
# CPython builds without each of these where a library is missing, and only warns.
OPTIONAL_MODULES = ("bz2", "ctypes", "lzma", "readline", "sqlite3", "ssl", "zlib")


def imported() -> None:
    if f"/opt/jetforge/{NAME}/packages/{NAME}" not in sys.path:
        sys.exit(f"{sys.executable} does not see its environment")
    if NAME != "python3":
        if any("dist-packages" in folder for folder in sys.path):
            sys.exit(f"{sys.executable} sees the system's packages")
        for module in OPTIONAL_MODULES:
            importlib.import_module(module)
    # A user's own NumPy comes first, and may end this process with a signal.
    print("NumPy is", getattr(importlib.util.find_spec("numpy"), "origin", "missing"), flush=True)
    importlib.import_module("numpy")


def cpu() -> None:
    numpy = importlib.import_module("numpy")
    solution = numpy.linalg.solve([[2.0, 1.0], [1.0, 3.0]], [4.0, 7.0])
    if not numpy.allclose(solution, [1, 2]):
        sys.exit(f"NumPy's linear algebra gave {solution}, not [1, 2]")


if __name__ == "__main__":
    {"imported": imported, "cpu": cpu}[sys.argv[1]]()
