from unittest.mock import Mock

from ansible_collections.jetforge.jetson.plugins.connection.rootfs import with_bytecode_cache
from ansible_collections.jetforge.jetson.plugins.module_utils import bytecode_cache


def test_a_source_is_compiled_once_whatever_its_zip_and_again_when_it_changes(tmp_path, monkeypatch):
    compiler = Mock(wraps=bytecode_cache.compile_source)
    monkeypatch.setattr(bytecode_cache, "compile_source", compiler)
    monkeypatch.setattr(bytecode_cache, "FOLDER", str(tmp_path / "cache"))
    for archive, value, compiles in [("a", 1, 1), ("b", 1, 1), ("b", 2, 2)]:
        names = {}
        exec(bytecode_cache.remembered(f"/tmp/{archive}.zip/pkg/m.py", b"x = %d" % value), names)
        assert (names["x"], compiler.call_count) == (value, compiles)


def test_only_modules_are_given_the_cache():
    module = b"#!/usr/bin/python3\n# coding: utf-8\n_ANSIBALLZ_WRAPPER = True\n"
    assert b"zipimport" in with_bytecode_cache(module)
    for other in (b"", b"text", b"a user's file\nthat quotes\n" + module):
        assert with_bytecode_cache(other) == other
