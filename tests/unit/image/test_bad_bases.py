"""A base that cannot be used is refused with its cause, and leaves nothing behind."""

import gzip
import lzma
import os
import shutil
import subprocess
import zipfile

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import files
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError

from lab import disks
from lab.machine import run


def debugfs(image, request):
    run("debugfs", "-w", "-R", request, f"{image}?offset={disks.APP_OFFSET}")


def overwrite(image, at, content):
    with image.open("r+b") as stream:
        stream.seek(at)
        stream.write(content)


def zipped(image, *names):
    with zipfile.ZipFile(image.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in names:
            archive.write(image, name)
    image.with_suffix(".zip").replace(image)


def compressed(image, kind):
    if kind == "zip":
        zipped(image, "sd-blob.img", "__MACOSX/._sd-blob.img")
    elif kind != "raw":
        content = image.read_bytes()
        image.write_bytes(lzma.compress(content, preset=0) if kind == "xz" else gzip.compress(content, 1))


def refused(shop, cause):
    folder = shop.settings.output.parent
    before, digest = set(folder.iterdir()), files.digest(shop.settings.base)
    with pytest.raises(JetforgeError, match=cause):
        shop.open()
    assert set(folder.iterdir()) == before
    assert files.digest(shop.settings.base) == digest


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda image: image.write_text("<html>Please log in</html>"), "no GPT"),
        (lambda image: image.write_bytes(b""), "no GPT"),
        (lambda image: os.truncate(image, 2000), "truncated"),
        (lambda image: overwrite(image, 1024 + 60, b"X"), "partition table of .* is damaged"),
        (lambda image: run("sgdisk", "--change-name=1:rootfs", image), "no partition named APP.* TBC, .* rootfs"),
        (lambda image: run("sgdisk", "--new=15:31M:0", "--change-name=15:UDA", image), "not the last.*UDA"),
        (lambda image: overwrite(image, disks.APP_OFFSET, bytes(4096)), "no ext4"),
        (lambda image: debugfs(image, "ssv state 0"), "dirty"),
        (lambda image: debugfs(image, "ssv state 3"), "dirty"),
        (lambda image: debugfs(image, "feature needs_recovery"), "dirty"),
        (lambda image: debugfs(image, "ssv blocks_count 8000"), "larger than APP"),
        (lambda image: debugfs(image, "unlink /opt"), "is damaged"),
        (lambda image: debugfs(image, "rm /etc/nv_tegra_release"), "holds no L4T"),
        (lambda image: zipped(image, "a.img", "b.img"), "exactly one .img file, and holds a.img, b.img"),
    ],
)
def test_the_cause_is_named(image, workshop, spoil, cause):
    spoil(image)
    refused(workshop(), cause)


@pytest.mark.parametrize("kind", ["raw", "zip", "xz", "gz"])
def test_a_download_that_stopped(image, workshop, kind):
    compressed(image, kind)
    os.truncate(image, image.stat().st_size * 9 // 10)
    refused(workshop(), "is truncated")


def test_a_whole_archive_of_a_truncated_image(image, workshop):
    os.truncate(image, 20 * disks.MIB)
    compressed(image, "gz")
    refused(workshop(), "is truncated")


@pytest.mark.parametrize("kind", ["zip", "xz", "gz"])
def test_a_download_with_a_wrong_byte(image, workshop, kind):
    compressed(image, kind)
    overwrite(image, 2 * disks.MIB, b"wrong")
    refused(workshop(), "is damaged")


@pytest.mark.parametrize("kind", ["zip", "xz", "gz"])
def test_a_whole_download_is_read_whatever_its_name(image, workshop, kind):
    firmware = image.read_bytes()[: disks.APP_OFFSET]
    compressed(image, kind)
    shop = workshop()
    shop.open()
    assert shop.frame.read_bytes() == firmware


def test_too_little_disk(workshop):
    refused(workshop(image_work_space="9000T"), "Too little disk: .* has .* free, and .* need 9000 TiB")


def test_a_dirty_base_is_repaired_on_request(image, workshop):
    debugfs(image, "ssv state 0")
    debugfs(image, "unlink /opt")
    before = files.digest(image)
    workshop(image_repair=True).open()
    assert files.digest(image) == before


def test_the_soc_comes_from_the_root_or_else_from_the_setting(tiny_root, tmp_path, workshop):
    folder = shutil.copytree(tiny_root, tmp_path / "rootfs")
    shop = workshop(image_base=folder, image_output="", jetson_soc="t234")
    shop.open()
    assert shop.finish({})["platform"]["sm"] == 53
    (folder / "etc/nv_tegra_release").write_text("# R36 (release), REVISION: 4.3, BOARD: generic\n")
    with pytest.raises(JetforgeError, match="Set jetson_soc"):
        workshop(image_base=folder, image_output="").check()
    shop = workshop(image_base=folder, image_output="", jetson_soc="t234")
    shop.open()
    assert shop.finish({})["platform"]["sm"] == 87


def test_a_folder_with_a_mount_left_in_it(tiny_root, tmp_path, workshop):
    folder = shutil.copytree(tiny_root, tmp_path / "rootfs")
    run("mount", "-t", "tmpfs", "tmpfs", folder / "dev")
    try:
        with pytest.raises(JetforgeError, match=f"Unmount {folder}/dev"):
            workshop(image_base=folder, image_output="").open()
    finally:
        run("umount", folder / "dev")


def test_one_run_at_a_time_and_a_dead_one_is_cleared_away(workshop):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as controller:
        first = workshop(controller.pid)
        first.open()
        (first.folder / "leftover").touch()
        with pytest.raises(JetforgeError, match=f"Process {controller.pid} is making"):
            workshop().open()
        assert first.app.path.exists()
    first.stop()
    workshop().open()
    assert not (first.folder / "leftover").exists()


def test_somebody_elses_work_folder_is_kept(tmp_path, workshop):
    (tmp_path / "golden.img.work").mkdir()
    (tmp_path / "golden.img.work/thesis").touch()
    refused(workshop(), "is in the way")
    assert (tmp_path / "golden.img.work/thesis").exists()
