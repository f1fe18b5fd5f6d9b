import json
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "target"))
from apt_host import SOURCES, host  # noqa: F401
from nvidia_repository import OWN, orin_root


def test_role_checks_installs_and_settles_without_showing_the_proxys_password(host):  # noqa: F811
    orin_root(host)

    def role(components, **keywords):
        include = {"name": "jetforge.jetson.jetpack", "apply": keywords}
        return {"include_role": include, "vars": {"jetpack_components": components}}

    unchanged = {"command": f"grep -q <SOC> {SOURCES}", "changed_when": False}
    tasks = [role([]), role(["TensorRT"], check_mode=True), unchanged, role(["TensorRT"]), role(["TensorRT"])]
    variables = {
        "ansible_become": False,
        "ansible_python_interpreter": str(Path(sys.executable).resolve()),
        "jetson_soc": "t234",
        "jetson_environment": {"http_proxy": host.server.url.replace("//", "//me:hunter2@")},
    }
    play = host.folder / "play.yml"
    play.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}]))
    command = [Path(sys.executable).with_name("ansible-playbook"), "-vvv", "--diff", "-i", "localhost,", "-c", "local"]
    output = host.run(*command, play, env={"LC_ALL": "C.UTF-8", "HOME": str(host.folder)})
    assert "changed=2 " in output
    assert "skipped=1 " in output
    assert f"+{host.server.source('t234')}" in output
    assert "hunter2" not in output
    assert all(authorization for _, authorization in host.server.requests)
    assert host.packages() == {"nvidia-l4t-core": OWN, "nvidia-l4t-dla-compiler": OWN, "tensorrt": "1"}
