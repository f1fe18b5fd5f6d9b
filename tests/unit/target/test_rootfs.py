import os

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.module_utils.rootfs import Root
from hypothesis import given
from hypothesis import strategies as st
from trees import lay


def test_absolute_links_stay_inside(tmp_path):
    root = lay(tmp_path, {"/a": "-> /etc/alternatives/a", "/etc/alternatives/a": "-> ../../opt", "/opt/f": "inside"})
    assert root.text("/a/f") == "inside"


def test_a_link_to_a_file_of_the_host_finds_nothing(tmp_path):
    root = lay(tmp_path, {"/absolute": "-> /etc/passwd", "/climbing": "-> " + "../" * 20 + "etc/passwd"})
    assert (root.read_bytes("/absolute"), root.read_bytes("/climbing")) == (None, None)


def test_a_loop_and_a_fifo_read_as_absent(tmp_path):
    root = lay(tmp_path, {"/a": "-> /b", "/b": "-> a"})
    os.mkfifo(str(tmp_path / "fifo"))
    assert (root.text("/a"), root.names("/a"), root.is_file("/a"), root.text("/fifo")) == ("", [], False, "")
    with pytest.raises(JetforgeError, match="loop"):
        root.resolve("/a")


@given(st.lists(st.sampled_from(["..", ".", "", "up", "top", "d", "missing"])))
def test_no_path_leaves_the_root(tmp_path, parts):
    if not (tmp_path / "d").exists():
        lay(tmp_path, {"/up": "-> ../..", "/top": "-> /", "/d/up": "-> /../d/.."})
    root = Root(tmp_path)
    assert (os.path.realpath(str(root.resolve("/".join(parts)))) + "/").startswith(f"{root.path}/")
