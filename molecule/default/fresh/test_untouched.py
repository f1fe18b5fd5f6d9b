"""Before anything is installed."""


def test_check_mode_prints_the_plan(fleet):
    output = fleet.play("--check", "--diff")
    assert "nano1: darknet 20180914: to be built on nano1" in output
    assert "nano2: darknet 20180914: to be built on nano1" in output


def test_preflight_gives_every_cause_at_once(fleet):
    settings = '{ansible_become_password: "", jetson_frameworks: "Darknet, darknot", jetson_sm: 110}'
    output = " ".join(fleet.play("-l", "nano1", "-e", settings, "--tags", "darknet,swop", succeeds=False).split())
    assert "--ask-become-pass" in output
    assert "no framework called 'darknot'. Did you mean darknet?" in output
    assert "no tag called 'swop'. Did you mean swap?" in output
    assert "cannot compile for sm_110" in output


def test_nothing_has_changed(fleet, host):
    assert not host.file("/var/lib/jetforge").exists
    assert not host.file("/opt/jetforge").exists
    assert not list(fleet.store.glob("*/*.json"))
