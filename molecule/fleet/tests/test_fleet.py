import json
import re

from lab.machine import REPOSITORY
from tests.builds import ROLES, one_line, saxpy


def test_each_key_is_built_once_side_by_side_in_waves_with_one_fork(fleet):
    output = fleet.play("--forks=1", *saxpy(2, jetson_frameworks=[str(ROLES / "saxpy_table")]))
    events = re.findall(r"jetforge: (\w+): (?:building (\w+)|\w+ is built)", output)
    assert events[:2] == [("nano2", "saxpy"), ("xavier1", "saxpy")]
    assert [event for event in events[2:] if event[1]] == [("nano2", "saxpy_table"), ("xavier1", "saxpy_table")]
    manifests = [json.loads(path.read_text()) for path in fleet.store.glob("artifacts/saxpy-*.json")]
    assert sorted(manifest["gpu_architectures"] for manifest in manifests) == [[53], [72]]
    assert fleet.board("nano1").path("/opt/jetforge/saxpy_table/table").read_text() == "2 12 24 36\n"


def test_a_failed_build_reaches_every_host_that_needed_it_and_no_other(fleet, tmp_path):
    (tmp_path / "factors.ini").write_text(
        "[nanos]\n[xaviers]\n[nanos:vars]\nsaxpy_factor=no_such_name\n[xaviers:vars]\nsaxpy_factor=9\n"
    )
    output = fleet.play("-i", tmp_path / "factors.ini", "-e", f"jetson_frameworks={ROLES}/saxpy", succeeds=False)
    failures = dict(re.findall(r"fatal: \[(\w+)\](.*?)(?=fatal: \[|PLAY RECAP)", one_line(output)))
    assert set(failures) == {"nano1", "nano2"}
    for text in failures.values():
        assert re.search(r"build on nano2 failed.*error: .no_such_name. undeclared.*/log on nano2", text)
    assert "xavier1: saxpy 1.0 reached the proof level cpu" in output


def test_batches_share_one_build(fleet, tmp_path):
    (tmp_path / "serial.yml").write_text(
        "- {hosts: nanos, serial: 1, gather_facts: false, roles: [jetforge.jetson.recipe]}"
    )
    output = fleet.play(*saxpy(10), playbook=tmp_path / "serial.yml")
    assert output.count("building saxpy") == 1
    assert "nano2: saxpy 1.0: comes from the store" in output


def test_the_store_is_listed_and_pruned(fleet):
    store = REPOSITORY / "playbooks/store.yml"
    assert "holds 6 entries" in fleet.play("-e", "store_prune_days=1", playbook=store)
    assert "holds 0 entries" in fleet.play("-e", "store_prune_days=0", "--check", playbook=store)
    assert len(list(fleet.store.glob("artifacts/*"))) == 12
    fleet.play("-e", "store_prune_days=0", playbook=store)
    assert not list(fleet.store.glob("artifacts/*"))
