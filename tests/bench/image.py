"""Makes a golden image with darknet, with the playbook and in a plain emulated chroot.

python -m tests.bench.image [memory] [speed]

Both sides start from the same raw base, compile on every core, and write an image of one size with `pigz -1`.
The playbook's store starts empty, so its time includes fetching and comparing the native tools.
"""

import json
import os
import sys
import time
from pathlib import Path

from lab import archive, cuda, disks
from lab.fleet import Fleet
from lab.machine import REPOSITORY, require, run, say
from tests.bench.report import report

LEVEL = 1


def playbook(fleet, base, **more):
    """Return the seconds, the peak memory of the largest process in MiB, and the manifest."""
    golden = fleet.folder / "golden.img.gz"
    variables = {"image_base": str(base), "image_output": str(golden), "image_compression_level": LEVEL, **more}
    variables |= {"image_user": "robot", "image_ssh_keys": f"{fleet.key}.pub"}
    start = time.monotonic()
    with fleet.launch("-e", json.dumps(variables), playbook="playbooks/golden_image.yml") as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - start
    if status:
        sys.exit(output)
    return seconds, usage.ru_maxrss >> 10, json.loads(Path(f"{golden}.json").read_bytes())


def plain(fleet, base, size):
    final_mib = (size - disks.APP_OFFSET) // disks.MIB - 2
    numbers = map(str, (disks.APP_OFFSET, final_mib, LEVEL, cuda.TOOLKITS["bookworm"].gcc))
    arguments = [base, archive.source("bookworm", "darknet"), REPOSITORY / "roles/darknet", *numbers]
    start = time.monotonic()
    run("unshare", "--mount", "bash", Path(__file__).with_name("plain_image.sh"), *arguments, cwd=fleet.folder)
    seconds = time.monotonic() - start
    if (fleet.folder / "plain.img").stat().st_size != size:
        sys.exit("The two images differ in size.")
    return seconds


def settle(base):
    """Start each side with the base in the page cache, and with nothing waiting to be written."""
    run("cksum", base)
    os.sync()


def speed(fleet):
    base, seconds = disks.nano(), {}
    for store in ("empty", "full"):
        say(f"the playbook, with the store {store}")
        settle(base)
        seconds[store], _, manifest = playbook(fleet, base)
    if manifest["frameworks"]["darknet"]["level"] != "cpu":
        sys.exit(f"darknet was not proved: {manifest['frameworks']}")
    say("the plain chroot")
    settle(base)
    baseline_s = plain(fleet, base, manifest["image"]["unpacked_size"])
    sizes = {"ours_mib": manifest["image"]["size"], "baseline_mib": (fleet.folder / "plain.img.gz").stat().st_size}
    sizes = {name: size >> 20 for name, size in {"image_mib": manifest["image"]["unpacked_size"], **sizes}.items()}
    report("image", baseline_s, seconds["empty"], full_store_s=round(seconds["full"], 2), **sizes)


def memory(fleet):
    """A file of zeros fills each base, so that all of its size passes through every step, to the output."""
    peaks = {}
    for gigabytes in (2, 20):
        say(f"an image of {gigabytes} GB")
        base = disks.make(disks.bootable(), fleet.folder / "base.img", gigabytes * 1000 * disks.MIB)
        disks.shell(base, "fallocate --length=$(($(df --output=avail . | tail -1) - 100000))K opt/filler")
        _, peak, manifest = playbook(fleet, base, jetson_frameworks=[])
        peaks[f"{gigabytes}gb"] = {"image_mib": manifest["image"]["unpacked_size"] >> 20, "peak_mib": peak}
    print(json.dumps({"case": "image-memory", **peaks}), flush=True)


def main():
    parts = {part.__name__: part for part in (memory, speed)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {', '.join(sorted(unknown))}. Choose from {', '.join(parts)}.")
    require("bubblewrap", "pigz", "bmap-tools", "openssl")
    fleet = Fleet("bench-image")
    for name in sys.argv[1:] or parts:
        fleet.up({})
        parts[name](fleet)
        fleet.down()


if __name__ == "__main__":
    main()
