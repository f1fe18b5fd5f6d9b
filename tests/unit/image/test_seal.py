import json
import shutil
from pathlib import Path

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import first_boot
from ansible_collections.jetforge.jetson.plugins.module_utils.rootfs import Root
from ansible_collections.jetforge.jetson.plugins.plugin_utils.image import boot, seal

from lab.cuda import put
from lab.machine import run

GONE = """
    etc/ssh/ssh_host_ed25519_key etc/ssh/ssh_host_rsa_key.pub var/lib/dbus/machine-id var/lib/systemd/random-seed
    var/lib/NetworkManager/secret_key var/log/syslog.1 var/log/apt/history.log.2.gz var/log/journal/abc/system.journal
    root/.bash_history home/ann/.python_history srv/bob/.zsh_history var/lib/apt/lists/ports_InRelease etc/shadow-
    var/cache/apt/archives/a.deb var/lib/jetforge/jobs/x/log var/lib/jetforge/build/x/a.o var/lib/jetforge/start.lock
    var/lib/jetforge/first-boot/done usr/bin/qemu-aarch64-static tmp/.hidden data/recordings/1.bag
""".split()  # noqa: SIM905
KEPT = ["etc/ssh/sshd_config", "home/ann/.bashrc", "home/ann/.ssh/id_rsa", "var/lib/jetforge/proofs/darknet.json"]


@pytest.fixture
def folder(tiny_root, tmp_path):
    return shutil.copytree(tiny_root, tmp_path / "rootfs")


def test_what_goes_and_what_stays(folder):
    for name in [*GONE, *KEPT, "var/log/auth.log"]:
        put(folder / name, "old")
    put(folder / "etc/passwd", "bob:x:1001:1001::/srv/bob:/bin/sh\n")
    seal.seal(Root(folder), ["/data/*/*.bag"])
    assert [name for name in GONE if (folder / name).exists()] == []
    assert {(folder / name).read_text() for name in KEPT} == {"old"}
    assert (folder / "var/log/auth.log").read_text() == (folder / "etc/machine-id").read_text() == ""
    assert seal.credentials(Root(folder)) == ["/home/ann/.ssh/id_rsa"]


def test_no_link_leads_out_of_the_root(folder, tmp_path):
    put(tmp_path / "outside/.bash_history", "mine")
    for name in ("var/tmp", "home/ann", "tmp/link", "var/log/link"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(tmp_path / "outside")
    (folder / "var/log/syslog").symlink_to(tmp_path / "outside/.bash_history")
    seal.seal(Root(folder), ["/../outside"])
    assert (tmp_path / "outside/.bash_history").read_text() == "mine"


def test_a_dumps_swap_file_goes_with_its_line(folder):
    (folder / "my swap").write_bytes(bytes(1 << 20))
    run("mkswap", folder / "my swap")
    put(folder / "swapfile", "notes on swap")
    kept = "/dev/root / ext4 defaults 0 1\n/dev/sda2 none swap sw 0 0\n"
    put(folder / "etc/fstab", f"/my\\040swap none swap sw 0 0\n{kept}")
    seal.seal(Root(folder))
    assert not (folder / "my swap").exists()
    assert (folder / "swapfile").exists()
    assert (folder / "etc/fstab").read_text() == kept


def test_only_this_machines_dns_is_dropped(folder):
    put(folder / "etc/resolv.conf", "nameserver 192.0.2.53\n")
    seal.seal(Root(folder))
    assert (folder / "etc/resolv.conf").read_text() == "nameserver 192.0.2.53\n"
    put(folder / "etc/resolv.conf", Path("/etc/resolv.conf").read_text())
    put(folder / "etc/systemd/system/multi-user.target.wants/systemd-resolved.service", "")
    seal.seal(Root(folder))
    assert Root(folder).canonical("/etc/resolv.conf") == "/run/systemd/resolve/stub-resolv.conf"


def test_with_no_credentials_the_wizard_stays_and_names_the_host(folder, workshop):
    (folder / "etc/systemd/system").mkdir(parents=True)
    (folder / "etc/systemd/system/default.target").symlink_to("/lib/systemd/system/nv-oem-config.target")
    shop = workshop(image_base=folder, image_output="", swap_size="6G")
    shop.open()
    shop.finish({})
    assert boot.has_wizard(Root(folder))
    settings = json.loads(Root(folder).text(first_boot.SETTINGS))
    assert (settings["hostname"], settings["swap"]["size_bytes"]) == (None, 6 << 30)
    assert shop.warnings == []


def test_a_dump_does_not_pass_on_its_boards_proofs(folder, workshop):
    put(folder / "var/lib/jetforge/proofs/darknet.json", '{"level": "gpu"}')
    workshop(image_base=folder, image_output="").open()
    assert not list(folder.glob("var/lib/jetforge/proofs/*"))
