import json
import secrets
import subprocess
import time
from types import SimpleNamespace

import pytest
import testinfra
import yaml

from lab import disks, machine, vm

CARD = 16 * 10**9
# A base as it comes from NVIDIA, whose wizard keeps sshd from starting, and after somebody has worked in it.
USED_BASE = r"""
    printf '[Unit]\nConflicts=multi-user.target\n' > lib/systemd/system/nv-oem-config.target
    ln -sf /lib/systemd/system/nv-oem-config.target etc/systemd/system/default.target
    echo 0123456789abcdef0123456789abcdef > etc/machine-id
    echo "$1" > root/.bash_history
    yes "$1" | head -c 3M > "opt/$1"
    sync -f .
    rm "opt/$1"
"""


@pytest.fixture(scope="session")
def order(fleet):
    """A base with a secret in it, and the playbook's arguments."""
    machine.require("bubblewrap", "pigz", "bmap-tools", "openssl")
    secret, password = f"secret-{secrets.token_hex(8)}", secrets.token_hex(8)
    base = disks.copy(disks.nano(), fleet.folder / "the base.img")
    disks.shell(base, USED_BASE, secret)
    output = fleet.folder / "out put/golden.img.gz"
    hashed = machine.run("openssl", "passwd", "-6", password).strip()
    variables = {"image_base": str(base), "image_output": str(output)}
    variables |= {"image_ssh_keys": f"{fleet.key}.pub", "image_password_hash": hashed}
    (fleet.folder / "image.json").write_text(json.dumps(variables))
    arguments = ["-e", f"@{fleet.folder}/image.json"]
    return SimpleNamespace(
        base=base, output=output, secret=secret, password=password, hashed=hashed, arguments=arguments
    )


@pytest.fixture(scope="session")
def golden(fleet, order):
    """What the playbook printed."""
    return fleet.play("-vvv", *order.arguments, playbook="playbooks/golden_image.yml")


@pytest.fixture(scope="session")
def unpacked(fleet, order, golden):
    image = fleet.folder / "unpacked.img"
    with image.open("wb") as stream:
        subprocess.run(["pigz", "--decompress", "--stdout", order.output], stdout=stream, check=True)
    return image


def cut_power_after(board, line, delay_s):
    board.console.unlink(missing_ok=True)
    board.boot(wait=False)
    deadline = time.monotonic() + vm.BOOT_TIMEOUT_S
    while line not in board.console.read_text(errors="replace"):
        assert time.monotonic() < deadline, board.console.read_text(errors="replace")
        time.sleep(0.05)
    time.sleep(delay_s)
    board.cut_power()
    assert "swap: done" not in board.console.read_text(errors="replace"), "the cut came too late to test anything"


@pytest.fixture(scope="session")
def boards(fleet, order, unpacked):
    """Two booted copies. bmaptool flashes the first; the second loses power twice in its first boot."""
    first, second = (fleet.machine(name, "robot") for name in ("first", "second"))
    first.folder.mkdir(parents=True)
    machine.run("bmaptool", "copy", order.output, first.disk)
    machine.run("truncate", f"--size={CARD}", first.disk)
    disks.copy(unpacked, second.disk, CARD)
    first.boot(wait=False)
    cut_power_after(second, "jetforge-first-bo", 3)
    cut_power_after(second, "hostname: done", 1.5)
    second.boot()
    first.wait()
    inventory = yaml.safe_load(fleet.inventory.read_text())
    hosts = {board.folder.name: board.variables() for board in (first, second)}
    inventory["all"]["children"]["nanos"] = {"hosts": hosts, "vars": {"ansible_become_password": order.password}}
    fleet.inventory.write_text(yaml.safe_dump(inventory))
    return [
        testinfra.get_host(
            f"ssh://robot@127.0.0.1:{board.port}",
            ssh_identity_file=str(fleet.key),
            ssh_extra_args=" ".join(board.ssh_options()),
            timeout=120,
        )
        for board in (first, second)
    ]


@pytest.fixture(params=[0, 1], ids=["undisturbed", "after power cuts"])
def board(request, boards):
    return boards[request.param]
