"""In order: runs that end badly, the image as a file, the image as two boards, and a root folder."""

import json
import subprocess
import time
from pathlib import Path

import jmespath

from lab import disks, roots
from lab.machine import run
from tests.builds import kill, wait_until

PLAYBOOK = "playbooks/golden_image.yml"


def in_use(fleet):
    """A mount of an image, in any namespace, holds a loop device."""
    return [line for line in run("losetup", "--list").splitlines() if str(fleet.folder) in line]


def holds(image, text):
    return subprocess.run(["grep", "--quiet", "--fixed-strings", "--text", text, image], check=False).returncode == 0


def artifacts(fleet):
    return {path: path.stat().st_mtime_ns for path in fleet.store.glob("artifacts/*.deb")}


def test_check_mode_writes_nothing(fleet, order):
    fleet.play("--check", *order.arguments, playbook=PLAYBOOK)
    assert not order.output.parent.exists()


def test_a_killed_run_leaves_no_loop_device(fleet, order):
    controller = fleet.launch(*order.arguments, playbook=PLAYBOOK)
    wait_until(lambda: in_use(fleet), controller)
    kill(controller)
    deadline = time.monotonic() + 60
    while in_use(fleet):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert not order.output.exists()


def test_a_failed_run_leaves_only_its_build_which_the_next_reuses(fleet, order, tmp_path, request):
    (tmp_path / "tasks.yml").write_text("- raw: darknet && exit 42\n")
    output = fleet.play(*order.arguments, "-e", f"image_tasks={tmp_path}/tasks.yml", playbook=PLAYBOOK, succeeds=False)
    assert "rc: 42" in output
    assert in_use(fleet) == list(order.output.parent.iterdir()) == []
    built = artifacts(fleet)
    assert len(built) == 1
    assert "building darknet" not in request.getfixturevalue("golden")
    assert artifacts(fleet) == built


def test_no_secret_is_printed(order, golden):
    assert order.hashed.rpartition("$")[2] not in golden


def test_the_output_is_whole_and_described(fleet, order, golden):
    assert in_use(fleet) == []
    assert sorted(path.suffix for path in order.output.parent.iterdir()) == [".bmap", ".gz", ".json", ".sha256"]
    run("sha256sum", "--check", f"{order.output}.sha256", cwd=order.output.parent)
    manifest = json.loads(Path(f"{order.output}.json").read_bytes())
    query = "[platform.soc, platform.cuda, frameworks.darknet.level, frameworks.darknet.sources[].name]"
    assert jmespath.search(query, manifest) == ["t210", "11.8", "cpu", ["darknet"]]
    assert "jetforge-darknet" in manifest["packages"]


def test_the_deleted_secret_is_not_in_the_bytes(order, unpacked):
    assert holds(order.base, order.secret)
    assert not holds(unpacked, order.secret)


def test_the_firmware_partitions_are_the_bases(order, unpacked):
    run("cmp", f"--ignore-initial={disks.MIB}", f"--bytes={disks.APP_OFFSET - disks.MIB}", order.base, unpacked)


def test_it_is_sealed(fleet, unpacked):
    script = """
        find etc/ssh -name 'ssh_host_*'
        find etc/machine-id etc/resolv.conf var/log var/lib/apt/lists -type f -size +0
        find . -name 'qemu-*' -o -name swapfile -o -name .bash_history -o -name policy-rc.d -o -name 'blas.o'
        ls var/lib/jetforge
    """
    assert disks.shell(disks.copy(unpacked, fleet.folder / "opened.img"), script).split() == ["probes", "proofs"]


def test_first_boot_has_ended_well(board):
    assert board.check_output("systemctl is-system-running") == "running"
    assert board.file("/var/lib/jetforge/first-boot/done").exists


def test_darknet_is_proved_and_proves_again(board):
    assert json.loads(board.file("/var/lib/jetforge/proofs/darknet.json").content)["level"] == "cpu"
    for level in ("imported", "cpu"):
        board.check_output(f"python3 -B /var/lib/jetforge/probes/darknet.py {level}")


def test_the_root_fills_the_card(board):
    card = int(board.file("/sys/block/vda/size").content) * 512
    assert int(board.check_output("df --block-size=1 --output=size /").split()[1]) > 0.96 * card > 15 * 10**9


def test_swap_is_on(board):
    assert board.check_output("/sbin/swapon --show=NAME,SIZE --noheadings").split() == ["/swapfile", "512M"]


def test_the_user_reaches_the_gpu_and_sudo_asks_for_the_password(board, order):
    assert "video" in board.user().groups
    assert board.run("sudo --non-interactive true").failed
    assert board.check_output("echo %s | sudo --stdin id --user", order.password) == "0"


def test_the_boards_differ(boards):
    keys = (f"cut -d' ' -f2 /etc/ssh/ssh_host_{kind}_key.pub" for kind in ("ed25519", "ecdsa", "rsa"))
    for command in ("hostname", "cat /etc/machine-id", *keys):
        first, second = (board.check_output(command) for board in boards)
        assert first != second
        assert first and second
    for board in boards:
        assert board.check_output("hostname") == f"rover-{board.file('/etc/machine-id').content_string[:12]}"


def test_site_yml_changes_nothing(fleet, boards):
    output = fleet.play("--limit", "nanos", "-e", "jetson_required_proof=cpu")
    assert "Set up the swap file" in output
    assert output.partition("PLAY RECAP")[2].count("changed=0 ") == 2


def test_a_root_folder_gets_the_same_with_keys_alone(fleet, golden):
    """It lacks gdisk, as a minimal root does."""
    folder = roots.copy(roots.nano(), fleet.folder / "Linux_for_Tegra/rootfs")
    fleet.play("-e", f"image_base={folder} image_ssh_keys={fleet.key}.pub", playbook=PLAYBOOK)
    manifest = json.loads(folder.with_suffix(".json").read_bytes())
    assert manifest["frameworks"]["darknet"]["level"] == "cpu"
    assert "gdisk" in manifest["packages"]
    assert "NOPASSWD: ALL" in roots.inside(folder, "cat", "/etc/sudoers.d/90-jetforge-user")
    roots.inside(folder, "visudo", "--check")
    assert (folder / "home/robot/.ssh/authorized_keys").read_text() == Path(f"{fleet.key}.pub").read_text()
    assert not list(folder.glob("etc/ssh/ssh_host_*"))
