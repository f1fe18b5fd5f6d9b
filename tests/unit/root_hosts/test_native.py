import contextlib
import os
import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import native
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.plugin_utils import machine_code, native_bundle, native_compare
from ansible_collections.jetforge.jetson.plugins.plugin_utils.native_binds import FILES
from ansible_collections.jetforge.jetson.plugins.plugin_utils.native_tools import Tool
from ansible_collections.jetforge.jetson.plugins.plugin_utils.sandbox import SHARED
from hypothesis import given
from hypothesis import strategies as st

from lab.machine import require, run


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it bundles this machine's own programs")
def test_a_bundle_runs_in_a_root_that_has_no_x86_libraries(root, enter, tmp_path):
    require("make")
    tree = tmp_path / "tree"
    for folder, name in (
        ("bin", "make"),
        ("lib/x86_64-linux-gnu", "libc.so.6"),
        ("lib/x86_64-linux-gnu", "libdl.so.2"),
    ):
        (tree / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(f"/usr/{folder}/{name}", tree / folder)
    shutil.copy(f"/lib64/{native_bundle.LOADER}", tree / "lib/x86_64-linux-gnu")
    native_bundle.pack(Tool("make", {}, {"make": ""}), [tree], tmp_path / "bundle.tar")
    box = enter(root)
    run("tar", "--extract", "--file", tmp_path / "bundle.tar", "--directory", box.shared)
    result = box.run([f"{SHARED}/bin/make", "-f", "-"], input=b"all:;@echo $(MAKE_HOST)", stdout=subprocess.PIPE)
    assert result.stdout == b"aarch64-linux-gnu\n", result.stderr


def test_binds_are_private_and_all_or_none(tmp_path):
    own, twin = tmp_path / "own", tmp_path / "twin"
    own.write_text("own")
    twin.write_text("twin")

    def seen_with(binds):
        child = os.fork()
        if not child:
            with contextlib.suppress(Exception):
                notes = native.enter({"binds": binds})
                (tmp_path / "seen").write_text(" ".join([own.read_text(), *notes]))
            os._exit(0)
        os.waitpid(child, 0)
        return (tmp_path / "seen").read_text()

    good, bad = [str(twin), str(own)], [str(tmp_path / "gone"), str(own)]
    assert seen_with([good]) == "twin"
    assert own.read_text() == "own"
    assert seen_with([good, bad]).startswith("own The x86 tools could not be mounted")


def test_machine_code_ignores_names_and_stamps_but_not_constants(tmp_path):
    require("gcc", "libc6-dev")

    def library(name, factor, *options):
        (tmp_path / name).write_text(f"double scale(double x) {{ return x * {factor}; }}")
        run("gcc", "-shared", "-Wl,--build-id", *options, tmp_path / name, "-o", tmp_path / "a.so")
        return (tmp_path / "a.so").read_bytes()

    first, renamed = library("a.c", 1.5), library("b.c", 1.5, "-g")
    assert first != renamed
    assert machine_code.differences(first, renamed) == []
    assert machine_code.differences(first, library("a.c", 2.5)) == [".rodata"]


@given(st.lists(st.sampled_from(["same", "same", "differs", "fails"]), max_size=15))
def test_exactly_the_faulty_tools_are_rejected(behaviours):
    def build_samples(_box, binds, _settings):
        if "fails" in binds:
            raise JetforgeError("the samples do not build")
        return {"c.so": b"other" if "differs" in binds else b"same"}

    tools = {f"tool {number}": [behaviour] for number, behaviour in enumerate(behaviours)}
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as pool:
        patch.setattr(native_compare, "build_samples", build_samples)
        rejected = native_compare.Comparison(None, {}, pool).rejections(tools)
    reasons = {"differs": "its x86 build changes the sample c.so (content)", "fails": "the samples do not build"}
    assert rejected == {name: reasons[behaviour] for name, [behaviour] in tools.items() if behaviour != "same"}


@pytest.fixture
def dispatch(tmp_path):
    """Run one of the scripts that stand in for a tool, over two programs that say how they were called."""
    for side in ("x86", "own"):
        (tmp_path / side).write_text(f'#!/bin/sh\n[ "$FAILING" != {side} ] && printf "%s|" {side} "$@"\n')
        (tmp_path / side).chmod(0o755)

    def call(script, *arguments, **settings):
        environment = {"x86": tmp_path / "x86", "own": tmp_path / "own", **settings}
        argv = [shutil.which("bash"), Path(FILES, script), *arguments]
        result = subprocess.run(argv, env=environment, capture_output=True, text=True, check=False)
        return result.stderr if result.returncode else result.stdout

    return call


def test_the_cross_compiler_compiles_and_the_roots_own_describes_itself(dispatch):
    assert dispatch("gcc.sh", "-c", "a $b.c", LIBRARY_PATH="/l 1:*") == "x86|-c|a $b.c|-L/l 1|-L*|"
    for question in (["--version"], ["-dumpmachine"], ["-print-search-dirs"], ["-v", "-c", "a.c"]):
        assert dispatch("gcc.sh", *question).startswith("own|")
    assert "not the Jetson" in dispatch("gcc.sh", "-c", "a.c", "-march=native")


def test_the_roots_own_linker_takes_over_with_its_own_plugin(dispatch):
    plugins = {"x86_plugin": "/x86/*/lto.so", "own_plugin": "/usr/lto.so"}
    assert dispatch("ld.sh", "-plugin", "/x86/11/lto.so", **plugins) == "x86|-plugin|/x86/11/lto.so|"
    assert dispatch("ld.sh", "-plugin", "/x86/11/lto.so", FAILING="x86", **plugins) == "own|-plugin|/usr/lto.so|"


def test_only_the_roots_own_cmake_reads_a_project(dispatch):
    assert dispatch("cmake.sh", "-E", "touch", "a") == "x86|-E|touch|a|"
    assert dispatch("cmake.sh", "-P", "a.cmake") == "own|-P|a.cmake|"
