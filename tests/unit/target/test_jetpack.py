import os

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import jetpack_parts
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from apt_host import CUT, SOURCES, Failure, Killed, host  # noqa: F401
from nvidia_repository import FLAG, LATER, OWN, orin_root

# ruff: noqa: F811

OFFERED = """
    cuda-toolkit-10-2 cuda-toolkit-11-4 cuda-toolkit-12-2 cuda-toolkit-12-6 cuda-toolkit-12-6-config-common
    cuda-toolkit-13-0 cuda-toolkit-14-1 libcudnn8-dev libcudnn9-dev-cuda-12 libcudnn9-dev-cuda-13
""".split()  # noqa: SIM905


def converge(host, *parts, soc="t234", check=False):
    return host.call(f"jetpack.converge({parts!r}, {soc!r}, {{}}, {check})._asdict()")


def needs(parts, l4t, **facts):
    return jetpack_parts.needs(
        parts, {"l4t": l4t, **dict.fromkeys(["cuda", "cuda_home", "nvcc", "cudnn", "python"]), **facts}
    )


@pytest.mark.parametrize(
    ("l4t", "facts", "packages"),
    [
        ("32.7.1", {}, ["cuda-toolkit-10-2", "libcudnn8-dev"]),
        ("35.4.1", {}, ["cuda-toolkit-11-4", "libcudnn8-dev"]),
        ("36.3.0", {"cudnn": "8.9.4"}, ["cuda-toolkit-12-2", "libcudnn8-dev"]),
        ("36.3.0", {"cuda": "12.6"}, ["cuda-toolkit-12-6", "libcudnn9-dev-cuda-12"]),
        ("38.2.1", {}, ["cuda-toolkit-13-0", "libcudnn9-dev-cuda-13"]),
        ("41.1.0", {}, ["cuda-toolkit-14-1", "libcudnn9-dev-cuda-13"]),
    ],
)
def test_versions_follow_the_host_then_its_release_then_the_repository(l4t, facts, packages):
    assert [jetpack_parts.newest(need.pattern, OFFERED) for need in needs(["cuda", "cudnn"], l4t, **facts)] == packages


def test_bindings_are_asked_for_only_with_the_releases_own_python():
    assert needs(["tensorrt"], "32.7.1", python="3.6")[0].extras == ("python3-libnvinfer",)
    assert needs(["tensorrt"], "32.7.1", python="3.8")[0].extras == ()


def test_bad_requests_are_refused():
    assert jetpack_parts.chosen([" TensorRT", "CUDA", "cuda"]) == ["cuda", "tensorrt"]
    with pytest.raises(JetforgeError, match="no part called cudart"):
        jetpack_parts.chosen(["cudart"])
    for l4t, complaint in ((None, "no L4T"), ("32.3.1", "older than JetPack")):
        with pytest.raises(JetforgeError, match=complaint):
            needs(["cuda"], l4t)


def test_every_part_is_installed_in_a_root_and_l4t_stays(host):
    orin_root(host)
    assert converge(host, *jetpack_parts.NAMES)["missing"] == list(jetpack_parts.NAMES)
    installed = host.packages()
    assert {"cuda-toolkit-12-6", "libcudnn9-dev-cuda-12", "tensorrt", "vpi3-dev", "deepstream-7.1"} < set(installed)
    assert "cuda-toolkit-12-9" not in installed
    l4t = {name: version for name, version in installed.items() if name.startswith("nvidia-l4t-")}
    assert l4t == dict.fromkeys(["nvidia-l4t-core", "nvidia-l4t-dla-compiler", "nvidia-l4t-multimedia"], OWN)
    assert not os.path.lexists(str(host.path(FLAG)))
    host.server.requests.clear()
    assert converge(host, *jetpack_parts.NAMES)["changed"] is False
    assert host.server.requests == []


def test_a_root_that_names_its_soc_needs_none_and_keeps_its_own_flag(host):
    orin_root(host)
    with pytest.raises(Failure, match="Set jetson_soc"):
        converge(host, "cuda", soc=None)
    host.path("/etc/nv_boot_control.conf").write_text("TEGRA_CHIPID 0x23\n")
    host.path(FLAG).parent.mkdir(parents=True)
    host.path(FLAG).touch()
    converge(host, "cuda", soc="t210")
    assert "/jetson/t234 " in host.path(SOURCES).read_text()
    assert host.path(FLAG).is_file()


def test_a_wrong_soc_names_the_repository(host):
    orin_root(host)
    host.server.packages["common"].clear()
    with pytest.raises(Failure, match=r"JetPack's cuda .* cannot use the repository \S+/jetson/t210\."):
        converge(host, "cuda", soc="t210")
    assert not os.path.lexists(str(host.path(FLAG)))


def test_a_part_that_needs_a_later_l4t_is_refused(host):
    orin_root(host)
    host.server.offer("deepstream-7.2", Depends=f"nvidia-l4t-core (>= {LATER})")
    with pytest.raises(Failure, match="L4T is never moved"):
        converge(host, "deepstream")
    assert host.packages() == {"nvidia-l4t-core": OWN}


def test_after_a_crash_the_flag_cannot_outlast_a_boot_and_the_next_run_finishes(host):
    orin_root(host)
    host.server.offer("cuda-toolkit-12-6", Depends="cuda-nvcc-12-6, late")
    host.server.offer("late", scripts={"preinst": CUT}, **{"Pre-Depends": "cuda-nvcc-12-6"})
    with pytest.raises(Killed):
        converge(host, "cuda")
    assert host.packages()["cuda-nvcc-12-6"] == "1"
    assert os.readlink(str(host.path(FLAG))).startswith("/run/")
    assert converge(host, "cuda")["changed"] is True
    assert host.packages()["cuda-toolkit-12-6"] == "1"
    assert not os.path.lexists(str(host.path(FLAG)))
