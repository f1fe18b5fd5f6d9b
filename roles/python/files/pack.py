"""Fills one package's folder of a Python environment, on the builder: modules, what they need, and their dist-info."""

import argparse
import compileall
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import List

ENVIRONMENT = Path(__file__).resolve().parent.parent
# These wheels have no CUDA, and would hide the board's cv2.
OPENCV_WHEELS = ("opencv-python", "opencv-python-headless", "opencv-contrib-python", "opencv-contrib-python-headless")


def announce(folder: Path, name: str, version: str) -> None:
    """Tell pip that a distribution is there."""
    version = ".".join(re.findall(r"\d+", version)) or "0"
    info = folder / f"{name.replace('-', '_')}-{version}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")


def copy(pattern: str, folder: Path) -> None:
    matches = sorted(Path().glob(pattern))
    if not matches:
        sys.exit(f"error: the build made no {pattern}")
    for match in matches:
        if match.is_dir():
            shutil.copytree(str(match), str(folder / match.name))
        else:
            shutil.copy(str(match), str(folder))


def add_requirements(requirements: List[str], folder: Path, scratch: Path) -> None:
    """pip sees the environment's NumPy and nothing else of the builder's, so that the result suits any board."""
    present, prefix, for_builds = scratch / "present", scratch / "prefix", scratch / "constraints.txt"
    present.mkdir()
    for name in OPENCV_WHEELS:
        announce(present, name, "4.99")
    # Only the variable reaches the environments in which pip compiles, and these may need an older NumPy.
    for_builds.write_text("numpy!=1.19.5\n")
    path = [ENVIRONMENT / "tools", ENVIRONMENT / "packages" / ENVIRONMENT.name, present]
    variables = {"PYTHONPATH": ":".join(map(str, path)), "PIP_CONSTRAINT": str(for_builds)}
    options = [f"--prefix={prefix}", f"--constraint={ENVIRONMENT}/constraints.txt", "--prefer-binary", "--use-pep517"]
    options += ["--no-compile", "--no-warn-script-location", "--disable-pip-version-check"]
    pip = [sys.executable, "-S", "-m", "pip", "install", *options, *requirements]
    if subprocess.call(pip, env={**os.environ, **variables}):
        sys.exit("error: pip failed. A proxy, a CA or another index goes in jetson_environment.")
    for installed in list(prefix.glob("**/python3*/*-packages/*")):
        shutil.move(str(installed), str(folder))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--into", type=Path, required=True)
    parser.add_argument("--version", default="0")
    for name in ("modules", "provides", "requires"):
        parser.add_argument(f"--{name}", action="append", default=[])
    asked = parser.parse_args()
    folder = asked.into
    folder.mkdir(parents=True, exist_ok=True)
    for pattern in asked.modules:
        copy(pattern, folder)
    if asked.requires:
        with tempfile.TemporaryDirectory() as scratch:
            add_requirements(asked.requires, folder, Path(scratch))
    for name in asked.provides:
        announce(folder, name, asked.version)
    # With no RECORD, pip neither removes nor replaces what dpkg owns.
    for record in folder.glob("*.dist-info/RECORD"):
        record.unlink()
    for info in folder.glob("*.dist-info"):
        (info / "INSTALLER").write_text("dpkg\n")
    # Otherwise each user's import compiles anew, and root's leaves files that no package owns.
    compileall.compile_dir(str(folder), maxlevels=30, rx=re.compile("/tests/"), quiet=2)


if __name__ == "__main__":
    main()
