"""Builds in an arm64 root through site.yml, emulated and with native tools, and compares the two packages.

python -m tests.bench.accel [opencv] [trixie] [darknet]

A build's time runs from unpacking the source to the finished package. Both sides run one compile per core.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from lab import archive, cuda, roots
from lab.fleet import Fleet
from lab.machine import REPOSITORY, delete, require, run, say
from tests.bench.report import report

sys.path.insert(0, str(REPOSITORY / "collections"))
from ansible_collections.jetforge.jetson.plugins.module_utils.binaries import elf_files
from ansible_collections.jetforge.jetson.plugins.plugin_utils import machine_code

SIDES = {"native": True, "emulated": False}


def build(fleet, side):
    """Return the manifest of one side's package, and the machine code in it."""
    say(f"building, {side}")
    start = time.monotonic()
    output = fleet.play("--limit", side)
    elapsed = time.monotonic() - start
    if SIDES[side] and ("Running at native speed" not in output or "Emulating" in output):
        sys.exit(f"Not every tool was native:\n{output}")
    [manifest] = (json.loads(path.read_bytes()) for path in fleet.folder.glob(f"{side}/artifacts/*.json"))
    unpacked = fleet.folder / f"{side}-package"
    run("dpkg-deb", "--extract", fleet.folder / side / "artifacts" / manifest["file"], unpacked)
    code = {
        (path.name, section, digest)
        for path in elf_files(unpacked.rglob("*"))
        for section, digest in machine_code.sections(path.read_bytes()).items()
    }
    print(
        f"{side}: {manifest['seconds']}, {manifest['cpu_seconds']} CPU-s; all of site.yml {elapsed:.1f} s", flush=True
    )
    return manifest, code


def compare(name, suite, variables):
    fleet = Fleet(f"bench-accel-{name}")
    hosts = {
        side: {"suite": suite, "vars": {"jetson_native_tools": native, "jetson_store": str(fleet.folder / side)}}
        for side, native in SIDES.items()
    }
    fleet.up({"roots": hosts, "vars": variables})
    (ours, our_code), (baseline, baseline_code) = (build(fleet, side) for side in SIDES)
    if not our_code or our_code != baseline_code:
        sys.exit(
            f"The machine code differs in {sorted({item[:2] for item in our_code ^ baseline_code})}: see {fleet.folder}"
        )
    fleet.down()
    return {
        "baseline_s": sum(baseline["seconds"].values()),
        "ours_s": sum(ours["seconds"].values()),
        "ours_steps_s": ours["seconds"]["build"],
        "baseline_cpu_s": baseline["cpu_seconds"],
        "ours_cpu_s": ours["cpu_seconds"],
        "identical_sections": len(our_code),
    }


def cross_build():
    """Time make on the same files with no root, no qemu and no pipeline: the limit."""
    toolkit = cuda.TOOLKITS["bookworm"]
    gcc, gxx = (f"aarch64-linux-gnu-{name}-{toolkit.gcc}" for name in ("gcc", "g++"))
    require(f"g++-{toolkit.gcc}-aarch64-linux-gnu", "make", "patch")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive.download("bookworm", "amd64", folder, "nvidia-cuda-toolkit")
        cuda.repack(next(folder.glob("*.deb")), toolkit, folder)
        run("dpkg-deb", "--extract", folder / "nvidia-cuda-toolkit.deb", folder)
        home = folder / f"usr/local/cuda-{toolkit.version}"
        delete(home / "targets")
        (home / "targets").symlink_to(roots.nano() / home.relative_to(folder) / "targets")
        target, tree = home / cuda.TARGET, folder / "darknet"
        run("tar", "--extract", "--file", archive.source("bookworm", "darknet"), cwd=folder)
        for patch in (REPOSITORY / "roles/darknet/files").glob("*.patch"):
            run("patch", "--strip=1", "--input", patch, cwd=tree)
        (tree / "obj").mkdir()
        variables = {
            "GPU": 1,
            "CC": gcc,
            "CPP": gxx,
            "AR": "aarch64-linux-gnu-ar",
            "NVCC": f"{home}/bin/nvcc -ccbin {gcc}",
            "ARCH": "-gencode arch=compute_53,code=sm_53",
            "COMMON": f"-DGPU -Iinclude/ -Isrc/ -I{target}/include",
            "LDFLAGS": f"-lm -pthread -L{target}/lib -L{target}/lib/stubs -Wl,-rpath-link,{target}/lib "
            "-lcuda -lcudart -lcublas -lcurand -lstdc++",
        }
        settings = [f"-j{len(os.sched_getaffinity(0))}", *(f"{key}={value}" for key, value in variables.items())]
        start = os.times()
        run("make", *settings, "libdarknet.so", "darknet", cwd=tree)
        end = os.times()
    return {"cross_s": round(end.elapsed - start.elapsed, 2), "cross_cpu_s": round(sum(end[:4]) - sum(start[:4]), 1)}


def darknet():
    cross = cross_build()
    figures = compare("darknet", "bookworm", {})
    return {**figures, **cross, "steps_over_cross": round(figures["ours_steps_s"] / cross["cross_s"], 2)}


def trixie():
    return compare("trixie", "trixie", {})


def opencv():
    variables = {
        "jetson_frameworks": [str(REPOSITORY / "tests/roles/opencv_core")],
        "opencv_core_sources": {"opencv": str(archive.source("bookworm", "opencv"))},
    }
    return compare("opencv", "bookworm", variables)


def main():
    parts = {part.__name__: part for part in (opencv, trixie, darknet)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {', '.join(sorted(unknown))}. Choose from {', '.join(parts)}.")
    for name in sys.argv[1:] or parts:
        report("accel" if name == "darknet" else f"accel-{name}", **parts[name]())


if __name__ == "__main__":
    main()
