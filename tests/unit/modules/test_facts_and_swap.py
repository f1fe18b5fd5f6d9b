import json
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[3]


def test_facts_filter_and_role_through_ansible(tmp_path):
    root = tmp_path / "r\u00f6\u00f6t"
    (root / "etc").mkdir(parents=True)
    (root / "etc/nv_boot_control.conf").write_text("TEGRA_CHIPID 0x21\n")
    flags = "ansible_facts.jetson.sm | jetforge.jetson.gencode"
    swap_role = {"include_role": {"name": "jetforge.jetson.swap"}, "vars": {"swap_size": 4096}}
    tasks = [
        {"jetforge.jetson.l4t_facts": {"root": str(root)}},
        {"assert": {"that": f"{flags} == '-gencode arch=compute_53,code=sm_53'"}},
        {"block": [swap_role], "rescue": [{"assert": {"that": "'4096 has no unit' in ansible_failed_result.msg"}}]},
    ]
    variables = {"ansible_become": False, "ansible_python_interpreter": sys.executable}
    play = tmp_path / "play.yml"
    play.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}]))
    result = subprocess.run(
        [Path(sys.executable).with_name("ansible-playbook"), "--check", "-i", "localhost,", "-c", "local", play],
        cwd=PROJECT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "rescued=1" in result.stdout
