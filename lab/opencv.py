"""OpenCV's two source trees, which the source distribution of opencv-contrib-python holds whole."""

import os
import sys
import tempfile
from pathlib import Path

from .machine import cached, run, say

DISTRIBUTION = "opencv-contrib-python"
TREES = {"opencv": "opencv", "contrib": "opencv_contrib"}
# Pictures and models, which are most of the bytes and no part of a build.
UNUSED = ("samples", "tutorials", "*_tutorials", "*.jpg", "*.png", "vec_files")


def download(release: str, into: Path) -> None:
    say(f"fetching {DISTRIBUTION} {release} (150 MB, once)")
    # pip runs the archive's setup.py even to download it, and that fails with the newest scikit-build.
    constraints = into / "constraints.txt"
    constraints.write_text("scikit-build==0.17.6\n")
    options = ["--no-deps", f"--no-binary={DISTRIBUTION}", f"--dest={into}", f"{DISTRIBUTION}=={release}"]
    run(sys.executable, "-m", "pip", "download", *options, env={**os.environ, "PIP_CONSTRAINT": str(constraints)})


def sources(release: str) -> dict[str, str]:
    """An archive of each tree, as opencv_cuda_sources takes them."""

    def split(into: Path) -> None:
        whole = next(cached(f"sources/{DISTRIBUTION}-{release}", lambda to: download(release, to)).glob("*.tar.gz"))
        with tempfile.TemporaryDirectory(dir=into) as scratch:
            run("tar", "-xf", whole, "-C", scratch, "--strip-components=1", *(f"--exclude={name}" for name in UNUSED))
            for name, tree in TREES.items():
                run("tar", "-cf", into / f"{name}.tar", "-C", scratch, tree)

    folder = cached(f"sources/opencv-{release}", split)
    return {name: str(folder / f"{name}.tar") for name in TREES}
