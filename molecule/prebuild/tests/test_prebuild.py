import shutil


def test_boards_with_no_compiler_are_told_to_name_a_builder(fleet):
    output = " ".join(fleet.play("-l", "nanos", "-e", "jetson_builders=", succeeds=False).split())
    assert "nano1, nano2: It has no nvcc" in output
    assert "jetson_builders" in output


def test_a_root_with_other_software_is_refused_by_component(fleet):
    release = fleet.root("pc") / "usr/lib/os-release"
    original = release.read_text()
    release.write_text(original.replace('VERSION_ID="12"', 'VERSION_ID="13"'))
    output = " ".join(fleet.play("-l", "nanos", succeeds=False).split())
    release.write_text(original)
    assert "its OS release is 13, not 12" in output


def test_the_root_builds_whatever_the_limit_and_only_builds(fleet):
    assert "pc: building darknet" in fleet.play("-l", "nano1")
    assert not (fleet.root("pc") / "opt/jetforge").exists()


def test_a_board_added_later_needs_neither_builder_nor_source(fleet):
    shutil.rmtree(fleet.store / "sources")
    output = fleet.play("-l", "nanos", "-e", "jetson_builders=", "-e", "jetson_offline=true")
    assert "nano1: darknet 20180914: already there" in output
    assert "nano2: darknet 20180914: comes from the store" in output


def test_no_board_gained_a_compiler(host):
    assert host.run("ls /usr/bin/g++* /usr/bin/make /usr/local/cuda/bin/nvcc").stdout == ""
