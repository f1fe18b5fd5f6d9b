import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import build_swap, builder, swap, swap_file
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.module_utils.job import Job

GIB = build_swap.GIB


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Plain files stand for swap here; molecule/swap has the real thing."""
    monkeypatch.setattr(build_swap, "BOOT_RULE", tmp_path / "rule.conf")
    monkeypatch.setattr(swap, "create", lambda path, size: path.touch())
    monkeypatch.setattr(swap, "destroy", swap_file.delete)
    made = Job("x-1", tmp_path / "jobs")
    made.create(tmp_path / "build")
    return made


@pytest.mark.parametrize(("needed", "at_hand", "size"), [(GIB, GIB, 0), (GIB + 1, GIB, GIB), (0, 4 * GIB, 0)])
def test_swap_is_what_is_lacking_in_whole_gibibytes(needed, at_hand, size):
    assert build_swap.size_for(needed, at_hand) == size


def test_relief_is_given_once_on_top_of_the_planned_swap(job):
    purposes = [build_swap.PLANNED, build_swap.RELIEF, build_swap.RELIEF]
    assert [build_swap.add(job, GIB, purpose) for purpose in purposes] == [True, True, False]
    assert build_swap.remove(job) is None
    assert list(job.work.glob("*swap*")) == []
    assert not build_swap.BOOT_RULE.exists()


def test_swap_that_cannot_go_keeps_its_job_and_its_boot_rule(job, monkeypatch):
    def refuse(path):
        raise JetforgeError("Memory is short.")

    build_swap.add(job, GIB, build_swap.PLANNED)
    monkeypatch.setattr(swap, "destroy", refuse)
    assert "is kept" in builder.delete(job)
    assert build_swap.remove(Job("y-2", job.folder.parent)) is None
    assert job.work.exists()
    assert build_swap.BOOT_RULE.exists()
