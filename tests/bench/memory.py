"""OpenCV's core module under a memory cap that kills `make -j2`: the governed build against `make -j1`."""

import json
import platform
import shlex
import shutil

import yaml

from lab import archive, roots
from plugins.plugin_utils import sources
from plugins.plugin_utils.store import Store
from tests.bench.report import report
from tests.bench.timing import lab, seconds
from tests.builds import ROLES

CAP = "512m"
# The accel benchmark trims these to spare its emulated baseline. Here the heavy variants for each CPU are the point.
TRIMS = ("-DCPU_DISPATCH=", "-DENABLE_PRECOMPILED_HEADERS=")


def recipe():
    found = yaml.safe_load((ROLES / "opencv_core/recipe.yml").read_text())
    configure = found["steps"][0]
    configure["run"] = [word for word in configure["run"] if not word.startswith(TRIMS)]
    # IPP, which only x86 has, would be downloaded.
    configure["run"] += ["-DENABLE_PRECOMPILED_HEADERS=OFF", "-DWITH_IPP=OFF"]
    return found


def cache_the_tools():
    """Pages count against whoever reads them first. Were the compiler's own capped, -j2 would thrash and not die."""
    for folder in ("bin", "include", "lib/gcc", f"lib/{platform.machine()}-linux-gnu"):
        for path in (roots.native() / "usr" / folder).rglob("*"):
            if path.is_file() and not path.is_symlink():
                path.read_bytes()


def by_hand(board, jobs):
    script = f"""
        cd /home/jetson && rm -rf tree && mkdir -p tree/build && tar -xzf source -C tree
        cd tree/build && {shlex.join(recipe()["steps"][0]["run"])} && make -j{jobs}
    """
    board.execute("runuser", "-u", "jetson", "--", "sh", "-ec", script)


def killed(board):
    try:
        by_hand(board, 2)
    except RuntimeError as error:
        if "Killed" not in str(error):
            raise
        return True
    return False


def main():
    source = archive.source("bookworm", "opencv")
    capped = {"native": True, "podman": [f"--memory={CAP}", f"--memory-swap={CAP}"]}
    with lab("memory", {"boards": {"board": capped}}) as fleet:
        board, role = fleet.board("board"), fleet.folder / "opencv_core"
        role.mkdir()
        (role / "recipe.yml").write_text(yaml.safe_dump(recipe()))
        wishes = {"jetson_frameworks": [str(role)], "opencv_core_sources": str(source)}
        # Both sides start from the same fetched source.
        fetched = sources.fetch_anew(sources.parse(str(source)), Store(fleet.store))
        shutil.copy(fetched.path, board.path("/home/jetson/source"))
        cache_the_tools()
        ours = seconds(fleet.play, "-e", json.dumps(wishes))
        manifest = json.loads(next(fleet.store.glob("artifacts/*.json")).read_text())
        print(f"governed: {ours:.0f} s, {manifest['seconds']}, {manifest['cpu_seconds']} CPU-seconds", flush=True)
        cache_the_tools()
        assert killed(board), f"make -j2 survived a cap of {CAP}"
        cache_the_tools()
        baseline = seconds(by_hand, board, 1)
    report("memory", baseline, ours, cap=CAP, files=manifest["compiles"])


if __name__ == "__main__":
    main()
