"""The public modules, filter and swap role as a playbook uses them."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[3]


def run_play(folder, tasks, *options):
    variables = {"ansible_become": False, "ansible_python_interpreter": str(Path(sys.executable).resolve())}
    play = folder / "play.yml"
    play.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}]))
    result = subprocess.run(
        [Path(sys.executable).with_name("ansible-playbook"), *options, "-i", "localhost,", "-c", "local", play],
        cwd=PROJECT,
        env={**os.environ, "ANSIBLE_NOCOLOR": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def expecting(task, *conditions):
    """A task, and what must hold of its result."""
    return [
        {**task, "register": "result", "ignore_errors": True},
        {"assert": {"that": list(conditions), "quiet": True}},
    ]


def test_facts_filter_and_swap_role(tmp_path):
    root = tmp_path / "rööt"
    (root / "etc").mkdir(parents=True)
    (root / "etc/nv_boot_control.conf").write_text("TEGRA_CHIPID 0x21\n")
    flags = "ansible_facts.jetson.sm | jetforge.jetson.gencode"
    swap_role = {"include_role": {"name": "jetforge.jetson.swap"}, "vars": {"swap_size": 4096}}
    tasks = [
        {"jetforge.jetson.l4t_facts": {"root": str(root)}},
        {"assert": {"that": f"{flags} == '-gencode arch=compute_53,code=sm_53'"}},
        {"block": [swap_role], "rescue": [{"assert": {"that": "'4096 has no unit' in ansible_failed_result.msg"}}]},
    ]
    assert "rescued=1" in run_play(tmp_path, tasks, "--check")


def test_source_patch(tmp_path):
    tree = tmp_path / "träe $x"
    for folder in (tree, tmp_path / "files"):
        folder.mkdir()
    (tree / "a.c").write_bytes(b"{{ kept }}\r\nzero\r\n")
    for name, old, new in (("one, first", "zero", "one"), ("two", "one", "twö"), ("bad", "other", "x")):
        hunk = f"@@ -1,2 +1,2 @@\n {{{{ kept }}}}\n-{old}\n+{new}\n"
        (tmp_path / f"files/{name}.patch").write_text(f"--- a/a.c\n+++ b/a.c\n{hunk}")
    series = ["one, first.patch", "two.patch"]

    def patch(src, **options):
        return {"jetforge.jetson.source_patch": {"src": src, "basedir": str(tree), **options}}

    tasks = [
        *expecting({**patch(series), "check_mode": True, "diff": True}, "result is changed"),
        *expecting(patch([*series, "bad.patch"]), "result.msg is search('bad.patch.*hunk #1.* a.c')"),
        *expecting(patch("missing.patch"), "'Cannot read the patch missing.patch' in result.msg"),
        *expecting(patch(series), "result.files == ['a.c']"),
        *expecting(patch(series), "result is success", "result is not changed"),
        *expecting(patch(series[1], state="absent"), "result is changed"),
        *expecting(patch(series[0]), "result is success", "result is not changed"),
    ]
    assert "-zero\n+twö\n" in run_play(tmp_path, tasks)
    assert {path.name: path.read_bytes() for path in tree.iterdir()} == {"a.c": b"{{ kept }}\r\none\r\n"}


def test_makefile_vars(tmp_path):
    real, link = tmp_path / "cönfig.mk", tmp_path / "Makefile"
    real.write_bytes(b"# caf\xe9\r\nGPU=0\r\n# NAME := x\r\n")
    real.chmod(0o640)
    link.symlink_to(real.name)
    wanted = {"GPU": 1, "NAME": "é #1"}

    def assign(variables, path=link):
        return {"jetforge.jetson.makefile_vars": {"path": str(path), "variables": variables}}

    tasks = [
        *expecting({**assign(wanted), "check_mode": True, "diff": True}, "result is changed"),
        *expecting(assign({**wanted, "CUDNN": True}), "'Quote' in result.msg"),
        *expecting(assign(wanted, tmp_path / "missing"), "'no file' in result.msg"),
        *expecting(assign(wanted), "result is changed"),
        *expecting(assign(wanted), "result is success", "result is not changed"),
    ]
    assert "+GPU=1\n" in run_play(tmp_path, tasks)
    assert real.read_bytes() == b"# caf\xe9\r\nGPU=1\r\nNAME := \xc3\xa9 \\#1\r\n"
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
