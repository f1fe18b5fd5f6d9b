import gzip
import json
import lzma
import os
import shutil

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import files, gpt
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.plugin_utils.image import machine, output

from lab import disks
from lab.machine import run

PROVED = {"darknet": {"version": "1", "key": "k", "state": "present", "level": "cpu", "sources": [], "error": None}}


def app_of(image):
    return f"{image}?offset={disks.APP_OFFSET}"


def features(image):
    return next(line for line in run("dumpe2fs", "-h", app_of(image)).splitlines() if "Filesystem features" in line)


def make(shop, report=PROVED):
    shop.open()
    return shop.finish(report)


def test_all_but_the_end_of_app_stays(image, workshop, tmp_path):
    run("sgdisk", "--attributes=1:set:2", "--attributes=1:set:60", "--typecode=1:0700", image)
    before, golden = image.read_bytes(), tmp_path / "golden.img"
    record = make(workshop(image_work_space="2G"))
    assert image.read_bytes() == before
    assert golden.read_bytes()[disks.MIB : disks.APP_OFFSET] == before[disks.MIB : disks.APP_OFFSET]
    *others, app = gpt.read(image)
    assert gpt.read(golden) == [*others, app._replace(last=gpt.read(golden)[-1].last)]
    assert "No problems found" in run("sgdisk", "--verify", golden)
    assert golden.stat().st_size < 64 * disks.MIB
    assert features(golden) == features(image)
    run("e2fsck", "-fn", app_of(golden))
    run("sha256sum", "--check", "golden.img.sha256", cwd=tmp_path)
    assert record == json.loads((tmp_path / "golden.img.json").read_text())
    assert record["base"]["sha256"] == files.digest(image)
    assert record["frameworks"]["darknet"]["level"] == "cpu"
    assert {path.name for path in tmp_path.glob("golden*")} == {
        f"golden.img{suffix}" for suffix in ("", ".bmap", ".json", ".sha256")
    }


@pytest.mark.parametrize(("suffix", "unpack"), [(".xz", lzma.decompress), (".gz", gzip.decompress)])
def test_deleted_secrets_are_gone(image, workshop, tmp_path, suffix, unpack):
    script = """
        echo in-a-block > opt/a; touch opt/in-a-name; ln -s in-an-inode opt/link
        for n in $(seq 40); do touch opt/before-$n; done; ln -s in-an-inode opt/link2; touch opt/z-in-a-name
        sync -f .; rm opt/a opt/*in-a-name opt/link* opt/before-*
    """
    disks.shell(image, script)
    secrets = (b"in-a-block", b"in-a-name", b"in-an-inode")
    assert all(secret in image.read_bytes() for secret in secrets)
    golden = tmp_path / f"it's $new.img{suffix}"
    make(workshop(image_output=golden, image_compression_level=1))
    content = unpack(golden.read_bytes())
    assert b"kept\nkept\n" in content
    assert [secret for secret in secrets if secret in content] == []


def test_bmaptool_gives_a_used_card_the_right_files(image, workshop, tmp_path):
    disks.shell(image, "head -c 2M /dev/zero > opt/written-zeros")
    make(workshop(image_output=tmp_path / "golden.img.gz"))
    card = tmp_path / "card"
    card.write_bytes(b"\xaa" * 64 * disks.MIB)
    device = run("losetup", "--find", "--show", card).strip()
    try:
        run("bmaptool", "copy", tmp_path / "golden.img.gz", device)
    finally:
        run("losetup", "--detach", device)
    assert b"\xaa" * disks.MIB in card.read_bytes()[: gpt.read(card)[-1].last * 512], "free blocks are not written"
    run("e2fsck", "-fn", app_of(card))
    assert run("debugfs", "-R", "cat /opt/written-zeros", app_of(card)) == "\0" * 2 * disks.MIB


def test_many_small_files_keep_their_inodes(workshop, tmp_path):
    shop = workshop(image_work_space="1G")
    shop.open()
    shop.stop()
    with machine.mounted(shop.root, tmp_path / "mount") as root:
        for number in range(9000):
            (root.path / f"opt/{number}").touch()
    shop.finish({})
    assert "Type: regular" in run("debugfs", "-R", "stat /opt/8999", app_of(tmp_path / "golden.img"))


@pytest.mark.parametrize("entry", [{"level": None, "error": None}, {"level": "inspected", "error": "it crashed"}])
def test_nothing_unproved_replaces_an_image(workshop, tmp_path, entry):
    (tmp_path / "golden.img").write_text("last week's")
    with pytest.raises(JetforgeError, match="darknet was not proved"):
        make(workshop(), {"darknet": entry})
    assert [path.read_text() for path in tmp_path.glob("golden*")] == ["last week's"]
    assert str(tmp_path) not in run("losetup", "--list")


def test_an_image_too_large_for_the_card_is_not_written(workshop, tmp_path):
    with pytest.raises(JetforgeError, match="every 4 GB card"):
        make(workshop(image_card_gb=4, image_free_space="3700M"))
    assert not list(tmp_path.glob("golden*"))


@pytest.mark.parametrize(("size", "label"), [(15_523_119_104, 16), (31_914_983_424, 32), (32_212_254_720, 32)])
def test_a_full_dump_does_not_fit_every_card_of_its_label(size, label):
    assert output.nominal_card(size) == label
    assert output.smallest_card(size) == 2 * label


def test_a_folder_is_copied_or_changed_in_place(tiny_root, tmp_path, workshop):
    folder = shutil.copytree(tiny_root, tmp_path / "rootfs")
    os.chown(folder / "opt/kept", 12, 34)
    make(workshop(image_base=folder, image_output=tmp_path / "golden"))
    assert (folder / "etc/machine-id").read_text()
    assert (tmp_path / "golden/etc/machine-id").read_text() == ""
    assert (tmp_path / "golden/opt/kept").stat().st_gid == 34
    with pytest.raises(JetforgeError, match="exists already"):
        workshop(image_base=folder, image_output=tmp_path / "golden").open()
    make(workshop(image_base=folder, image_output=""))
    assert (folder / "etc/machine-id").read_text() == ""
    assert json.loads((tmp_path / "rootfs.json").read_text())["platform"]["soc"] == "t210"
