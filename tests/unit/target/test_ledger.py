import os

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils.ledger import Ledger


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree/obj").mkdir(parents=True)
    (tmp_path / "tree/main.c").write_text("source")
    return tmp_path / "tree"


@pytest.fixture
def ledger(tree):
    begun = Ledger(tree.with_name("ledger"), tree)
    begun.begin()
    return begun


def after_a_cut(ledger, tree):
    resumed = Ledger(ledger.path, tree).resume()
    return sorted(path.name for path in tree.rglob("*.*")) if resumed else None


def test_only_finished_outputs_outlive_a_cut(ledger, tree):
    for name in ("done.o", "half.o", "torn.o"):
        (tree / "obj" / name).write_text("object")
    ledger.vouch(str(tree / "obj/done.o"))
    ledger.vouch(str(tree / "obj/torn.o"))
    os.truncate(str(ledger.path), ledger.path.stat().st_size - 5)
    assert after_a_cut(ledger, tree) == ["done.o", "main.c"]


def test_what_is_finished_after_a_torn_line_is_kept(ledger, tree):
    with ledger.path.open("ab") as stream:
        stream.write(b'{"/torn')
    assert ledger.resume()
    (tree / "late.o").write_text("object")
    ledger.vouch(str(tree / "late.o"))
    assert after_a_cut(ledger, tree) == ["late.o", "main.c"]


def test_an_output_that_was_being_written_again_is_dropped(ledger, tree):
    (tree / "lib.a").write_text("whole")
    ledger.checkpoint()
    (tree / "lib.a").write_text("wh")
    assert after_a_cut(ledger, tree) == ["main.c"]


def test_a_generated_file_counts_once_it_has_settled(ledger, tree):
    for name in ("idle.h", "open.h", "growing.h"):
        (tree / name).write_text("text")
    ledger.checkpoint_settled(set())
    (tree / "growing.h").write_text("more text")
    ledger.checkpoint_settled({str(tree / "open.h")})
    assert after_a_cut(ledger, tree) == ["idle.h", "main.c"]


def test_a_damaged_source_means_a_new_start(ledger, tree):
    (tree / "main.c").write_text("")
    assert after_a_cut(ledger, tree) is None
