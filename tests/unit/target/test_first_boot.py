import os

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import first_boot
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.module_utils.rootfs import Root


class PowerCut(BaseException):
    pass


@pytest.mark.parametrize(
    ("serial", "expected"),
    [(b"1422019082257\0", "1422019082257"), (b"0000000000000\0", "0123456789ab"), (None, "0123456789ab")],
)
def test_a_board_is_named_by_its_serial_number_or_its_machine_id(tmp_path, serial, expected):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/machine-id").write_text("0123456789abcdef0123456789abcdef\n")
    if serial:
        (tmp_path / "sys/firmware/devicetree/base").mkdir(parents=True)
        (tmp_path / "sys/firmware/devicetree/base/serial-number").write_bytes(serial)
    assert first_boot.board_id(Root(tmp_path)) == expected


def test_the_old_name_leaves_the_hosts_file():
    hosts = b"127.0.0.1 localhost\n127.0.1.1\told\n127.0.1.10 camera"
    assert first_boot.hosts_with(hosts, "new") == b"127.0.0.1 localhost\n127.0.1.10 camera\n127.0.1.1\tnew\n"


@pytest.mark.parametrize(("mishap", "order"), [(PowerCut(), "abbc"), (JetforgeError("Full."), "abcb")])
def test_the_next_boot_does_only_what_is_left(tmp_path, monkeypatch, mishap, order):
    monkeypatch.setattr(os, "sync", lambda: None)  # it would wait for every disk of this machine
    taken, mishaps = [], [mishap]

    def shaky():
        taken.append("b")
        if mishaps:
            raise mishaps.pop()

    steps = {"a": lambda: taken.append("a"), "b": shaky, "c": lambda: taken.append("c")}
    try:
        assert not first_boot.carry_out(steps, tmp_path)
    except PowerCut:
        assert taken == ["a", "b"]
    assert not (tmp_path / first_boot.ALL_DONE).exists()
    assert first_boot.carry_out(steps, tmp_path)
    assert "".join(taken) == order
    assert (tmp_path / first_boot.ALL_DONE).exists()
