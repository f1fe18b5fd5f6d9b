import io
import random
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.plugin_utils.archives import normalise
from hypothesis import given, settings
from hypothesis import strategies as st

TYPES = {" -> ": tarfile.SYMTYPE, " => ": tarfile.LNKTYPE, " | ": tarfile.FIFOTYPE}


def tar_of(folder, *entries):
    """`a -> b` is a symbolic link, `a => b` a hard link and `a | ` a pipe."""
    with tarfile.open(folder / "given", "w") as tar:
        for entry in entries:
            info = tarfile.TarInfo(entry)
            for mark, kind in TYPES.items():
                if mark in entry:
                    (info.name, info.linkname), info.type = entry.split(mark), kind
            tar.addfile(info, io.BytesIO())
    return folder / "given"


def unpacked(archive):
    tree = archive.with_name("tree")
    normalise(archive, archive.with_name("clean.tgz"), "given")
    tree.mkdir()
    subprocess.run(["tar", "-xzf", archive.with_name("clean.tgz"), "-C", tree], capture_output=True)
    return tree


def names(tree):
    return sorted(str(path.relative_to(tree)) for path in tree.rglob("*") if not path.is_dir())


@pytest.mark.parametrize("form", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_every_format_gives_the_same_tree(tmp_path, form):
    (tmp_path / "app-1.0/src").mkdir(parents=True)
    (tmp_path / "app-1.0/src/café.c").write_bytes(b"a\r\n")
    (tmp_path / "app-1.0/configure").touch()
    (tmp_path / "app-1.0/configure").chmod(0o4700)
    tree = unpacked(Path(shutil.make_archive(str(tmp_path / "given"), form, tmp_path, "app-1.0")))
    assert {name: ((tree / name).stat().st_mode & 0o7777, (tree / name).read_bytes()) for name in names(tree)} == {
        "configure": (0o755, b""),
        "src/café.c": (0o644, b"a\r\n"),
    }


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["./top/a", "./top/b/c"], ["a", "b/c"]),
        (["a", "b/c"], ["a", "b/c"]),
        (["a"], ["a"]),
        (["._top", ".DS_Store", "top/a", "top/._a", "__MACOSX/top/._a"], ["a"]),
        (["top/a", "top/b/c -> ../a", "top/d => top/a"], ["a", "b/c", "d"]),
    ],
)
def test_the_top_folder_goes(tmp_path, entries, expected):
    tree = unpacked(tar_of(tmp_path, *entries))
    assert names(tree) == expected
    assert all((tree / name).is_file() for name in expected)


def test_a_zip_from_windows(tmp_path):
    with zipfile.ZipFile(tmp_path / "given", "w") as archive:
        for name in ("top\\src\\", "top\\src\\a.c", "top\\Makefile"):
            item = zipfile.ZipInfo(name)
            item.create_system = 0
            archive.writestr(item, "")
    assert names(unpacked(tmp_path / "given")) == ["Makefile", "src/a.c"]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (["../a"], "climbs"),
        (["/a"], "climbs"),
        (["top/a -> ../b"], "climbs"),
        (["a -> /b"], "climbs"),
        (["a => ../b"], "climbs"),
        (["here -> .", "up -> here/.."], "climbs"),
        (["a -> ../b", "a", "a -> c"], "climbs"),
        (["a -> b", "a/c"], "climbs"),
        (["a/l -> ../b", "l => a/l"], "hard link"),
        (["a | "], "pipe"),
        ([], "empty"),
    ],
)
def test_refuses(tmp_path, entries, cause):
    with pytest.raises(JetforgeError, match=cause):
        unpacked(tar_of(tmp_path, *entries))


@pytest.mark.parametrize("form", ["zip", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize(
    "damage",
    [lambda whole: whole[:-30], lambda whole: whole[:40], lambda whole: whole[:9000] + b"flipped" + whole[9007:]],
    ids=["end cut", "start only", "flipped"],
)
def test_damage_is_noticed(tmp_path, form, damage):
    (tmp_path / "data").write_bytes(random.Random(0).randbytes(30000))
    archive = Path(shutil.make_archive(str(tmp_path / "given"), "tar" if form == "zip" else form, tmp_path, "data"))
    if form == "zip":
        with zipfile.ZipFile(archive, "w") as zipped:
            zipped.write(tmp_path / "data", "data")
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(JetforgeError, match="not a whole"):
        unpacked(archive)


def paths(*parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


links = st.tuples(paths("a", "b"), st.sampled_from([" -> ", " => "]), paths("a", "b", ".", "..")).map("".join)


@settings(max_examples=200)
@given(st.lists(paths("a", "b", "c") | links, min_size=1, max_size=4))
def test_nothing_that_is_accepted_leads_out_of_the_tree(entries):
    with tempfile.TemporaryDirectory() as folder:
        try:
            tree = unpacked(tar_of(Path(folder), *entries)).resolve()
        except JetforgeError:
            assert any(">" in entry for entry in entries)
        else:
            assert all(path.resolve().is_relative_to(tree) for path in tree.rglob("*"))
