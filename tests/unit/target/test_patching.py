import difflib
import os
import quopri
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.module_utils.os_text import to_path
from ansible_collections.jetforge.jetson.plugins.module_utils.patching import Patch, converge
from hypothesis import given, settings
from hypothesis import strategies as st

BASE = "".join(f"line {number}\n" for number in range(1, 31))
ONE = BASE.replace("line 10\n", "ten\n")
TWO = BASE.replace("line 10\n", "TEN\nand more\n")


def unified(before, after, name="f.c", context=3):
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{name}", f"b/{name}", n=context)
    return "".join(lines).encode("utf-8")


def creation(name):
    return f"--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n+new\n".encode()


SERIES = [Patch("one.patch", unified(BASE, ONE)), Patch("two.patch", unified(ONE, TWO))]


def snapshot(top):
    return {
        path.relative_to(top): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in top.rglob("*")
        if ".git" not in path.parts
    }


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=str(folder))


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/f.c").write_bytes(BASE.encode())
    return tmp_path / "tree"


def round_trip(series, tree, after, name="f.c", strip=1):
    before = snapshot(tree)
    assert converge(series, tree, strip, check=True)
    assert snapshot(tree) == before
    assert converge(series, tree, strip)
    assert (tree / name).read_bytes() == after.encode("utf-8")
    assert not converge(series, tree, strip)
    assert converge(series, tree, strip, present=False)
    assert not converge(series, tree, strip, present=False)
    assert snapshot(tree) == before


def refusal(series, tree, **options):
    before = snapshot(tree.parent)
    with pytest.raises(JetforgeError) as raised:
        converge(series, tree, **options)
    assert snapshot(tree.parent) == before
    return str(raised.value)


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=12), min_size=2, max_size=4, unique_by=tuple),
    st.integers(0, 3),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_reaches_either_end_from_any_point_of_a_series(versions, applied, newline, present):
    texts = [f"version {number}\n" + "\n".join(lines) + "\n" for number, lines in enumerate(versions)]
    series = [Patch("p", unified(before, after)) for before, after in zip(texts, texts[1:])]
    start, goal = texts[applied % len(texts)], texts[-1 if present else 0]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "f.c")
        path.write_bytes(start.replace("\n", newline).encode())
        assert converge(series, path.parent, present=present) == (start != goal)
        assert path.read_bytes() == goal.replace("\n", newline).encode()
        assert not converge(series, path.parent, present=present)
        assert list(path.parent.iterdir()) == [path]


@settings(max_examples=25)
@given(st.lists(st.sampled_from("aab"), min_size=1, max_size=20), st.integers(0, 20), st.sampled_from(["a", "b"]))
def test_an_insertion_into_repetitive_text_happens_once(lines, position, line):
    before, after = ("\n".join(each) + "\n" for each in (lines, [*lines[:position], line, *lines[position:]]))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "f.c.orig").write_bytes(before.encode())
        Path(folder, "f.c").write_bytes(after.encode())
        patch = subprocess.run(["diff", "-u", "f.c.orig", "f.c"], cwd=folder, stdout=subprocess.PIPE).stdout
        Path(folder, "f.c.orig").replace(Path(folder, "f.c"))
        round_trip([Patch("p", patch)], Path(folder), after, strip=0)


@pytest.mark.parametrize("other", [BASE, ONE])
def test_a_look_alike_block_is_not_mistaken_for_the_patched_one(tree, other):
    (tree / "f.c").write_bytes(("moved\n" + BASE + other).encode())
    round_trip(SERIES[:1], tree, "moved\n" + ONE + other)


def test_a_patch_added_in_front_of_applied_ones(tree):
    converge(SERIES, tree)
    assert converge([Patch("new", unified(BASE, BASE.replace("line 25", "x"))), *SERIES], tree)
    assert (tree / "f.c").read_bytes() == TWO.replace("line 25", "x").encode()


def test_a_later_patch_that_undoes_part_of_an_earlier_one(tree):
    both, last = ONE.replace("line 25", "x"), BASE.replace("line 25", "x")
    round_trip([Patch("1", unified(BASE, both)), Patch("2", unified(both, last))], tree, last)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda patch: patch.replace(b"\n", b"\r\n"),
        lambda patch: b"\xef\xbb\xbf" + patch.rstrip(),
        lambda patch: patch.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda patch: b"Content-Transfer-Encoding: quoted-printable\n\n" + quopri.encodestring(patch, quotetabs=True),
        lambda patch: unified(BASE.replace("\n", "\r\n"), ONE.replace("\n", "\r\n")),
        lambda patch: unified(BASE, ONE, context=0),
    ],
)
def test_patches_as_people_save_them(tree, saved, newline):
    (tree / "f.c").write_bytes(BASE.replace("\n", newline).encode())
    round_trip([Patch("p", saved(SERIES[0].content))], tree, ONE.replace("\n", newline))


def test_mixed_line_ends_stay(tree):
    (tree / "f.c").write_bytes(BASE.replace("\n", "\r\n", 11).encode())
    round_trip(SERIES, tree, TWO.replace("\n", "\r\n", 12))


def test_strip_and_names_that_are_not_ascii(tree):
    name = "caf\xe9 $x.c"
    (tree / "f.c").rename(tree / to_path(name))
    patch = unified(BASE, ONE, name).replace(b" a/", b" ./").replace(b" b/", b" ./")
    round_trip([Patch("p", patch)], tree, ONE, to_path(name), strip=0)


def test_a_mailbox_from_git_beneath_another_repository(tree, tmp_path, monkeypatch):
    (tree / "old").mkdir()
    (tree / "old/gone").write_bytes(b"gone\n")
    (tree / "run.sh").write_bytes(b"true\n")
    upstream = Path(shutil.copytree(str(tree), str(tmp_path / "upstream")))
    git(upstream, "init", "-q")

    def commit():
        git(upstream, "add", "-A")
        git(upstream, "commit", "-qm", "change")

    commit()
    (upstream / "f.c").write_bytes(ONE.encode())
    (upstream / "run.sh").chmod(0o755)
    shutil.rmtree(str(upstream / "old"))
    commit()
    (upstream / "new").mkdir()
    (upstream / "f.c").unlink()
    (upstream / "new/g.c").write_bytes(TWO.encode())
    (upstream / "new/blob").write_bytes(b"\0\r\n\xff")
    (upstream / "link").symlink_to("new/g.c")
    commit()
    series = [Patch("mbox", git(upstream, "format-patch", "-M", "--stdout", "--cover-letter", "-2"))]
    git(tmp_path, "init", "-q")
    git(tmp_path, "config", "core.autocrlf", "true")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    round_trip(series, tree, TWO, "new/g.c")
    converge(series, tree)
    assert snapshot(tree) == snapshot(upstream)
    converge(series, tree, present=False)
    (tree / "f.c").write_bytes(BASE.replace("\n", "\r\n").encode())
    round_trip(series, tree, TWO.replace("\n", "\r\n"), "new/g.c")


def test_modes_are_kept_and_other_files_untouched(tree):
    (tree / "f.c").chmod(0o750)
    os.mkfifo(str(tree / "would block a reader"))
    patch = b"diff --git a/f.c b/f.c\nindex 1111111..2222222 100644\n" + SERIES[0].content
    round_trip([Patch("p", patch)], tree, ONE)


def test_a_change_of_mode_alone(tree):
    round_trip([Patch("p", b"diff --git a/f.c b/f.c\nold mode 100644\nnew mode 100755\n")], tree, BASE)


@pytest.mark.parametrize("present", [True, False])
def test_no_fuzz_and_nothing_is_written_when_a_later_hunk_fails(tree, present):
    (tree / "f.c").write_bytes(BASE.replace("line 22", "drifted context").encode())
    series = [Patch("first", creation("b/sub/new")), Patch("second", unified(BASE, ONE.replace("line 25", "x")))]
    message = refusal(series, tree, present=present)
    assert "second neither applies nor is applied: hunk #2 (line 22) does not match f.c" in message


@pytest.mark.parametrize(
    ("patch", "strip"),
    [
        (creation("b/../escaped"), 1),
        (creation("{outside}/escaped"), 0),
        (creation("b/door/escaped"), 1),
        (creation("b/.git/config"), 1),
        (b"diff --git a/../secret b/copy\nsimilarity index 100%\ncopy from ../secret\ncopy to copy\n", 1),
        (
            b"diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n"
            b"@@ -0,0 +1 @@\n+..\n\\ No newline at end\n",
            1,
        ),
    ],
)
def test_paths_that_leave_the_tree(tree, patch, strip):
    (tree / "door").symlink_to(tree.parent)
    (tree.parent / "secret").write_bytes(b"secret\n")
    patch = patch.replace(b"{outside}", bytes(tree.parent))
    assert "outside" in refusal([Patch("p", patch)], tree, strip=strip)


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (b"", "no unified diff"),
        (b"<html>404</html>\n", "no unified diff"),
        (SERIES[0].content[:-20], "corrupt patch"),
        (unified(BASE, BASE.replace("line 10\n", ""), context=0), "no context"),
        (unified(BASE, ONE, "missing.c"), "missing.c: No such file"),
        (creation("b/f.c"), "f.c: already exists"),
    ],
)
def test_bad_patches_are_named(tree, patch, cause):
    message = refusal([SERIES[0], Patch("bad.patch", patch)], tree)
    assert "bad.patch" in message
    assert cause in message


def test_a_failed_write_takes_the_earlier_ones_back(tree, monkeypatch):
    replace = Path.replace

    def fail_on_last(self, target):
        if target.name == "last":
            raise OSError(5, "Input/output error")
        replace(self, target)

    monkeypatch.setattr(Path, "replace", fail_on_last)
    series = [*SERIES, Patch("p", creation("b/a/first") + creation("b/z/y/last"))]
    assert "z/y/last: Input/output error" in refusal(series, tree)
