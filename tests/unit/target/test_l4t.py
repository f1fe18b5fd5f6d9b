import os

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import contexts, l4t, l4t_tables
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.module_utils.l4t_board import (
    APT_SOURCE,
    BOOT_CONTROL,
    FUSE_CHIP_ID,
    RELEASE_FILE,
)
from ansible_collections.jetforge.jetson.plugins.module_utils.rootfs import LIVE, Root
from hypothesis import given
from hypothesis import strategies as st
from trees import lay, mount

TREE = "/sys/firmware/devicetree/base"
LIB = "/usr/lib/aarch64-linux-gnu"
INCLUDE = "/usr/include/aarch64-linux-gnu"


def release(major, revision, board="generic"):
    return {RELEASE_FILE: f"# R{major} (release), REVISION: {revision}, GCID: 1, BOARD: {board}, EABI: aarch64\n"}


def tree(*entries):
    return {"/proc/device-tree": f"-> {TREE}", f"{TREE}/compatible": "".join(f"nvidia,{e}\0" for e in entries)}


def tnspec(spec):
    return {BOOT_CONTROL: f"TNSPEC {spec}-A.0-1-0-some-carrier-\n"}


def dpkg(*entries, status="install ok installed"):
    stanzas = ("Package: {}\nVersion: {}\n".format(*entry.split()) for entry in entries)
    return {"/var/lib/dpkg/status": "\n".join(f"{text}Status: {status}\nArchitecture: arm64\n" for text in stanzas)}


def defines(prefix, **values):
    return "".join(f"#define {prefix}_{name} {value} //!< x\n" for name, value in values.items())


def case(name, *parts, **expected):
    return pytest.param({path: text for part in parts for path, text in part.items()}, expected, id=name)


XAVIER_NX = tree("p3509-0000+p3668-0000", "p3509-0000+p3668-0001", "tegra194")
CASES = [
    case("nothing", l4t=None, jetpack=None, soc=None, sm=None, cuda=None, cuda_home=None, origins={}, context="root"),
    case("t210ref", release(32, "7.1", "t210ref"), l4t="32.7.1", jetpack="4.6.1", soc="t210", sm=53, module=None),
    case("t186ref is no SoC", release(35, "4.1", "t186ref"), jetpack="5.1.2", soc=None),
    case("future release", release(41, "1.0"), l4t="41.1.0", jetpack=None),
    case("future meta-package", release(41, "1.0"), dpkg("nvidia-jetpack 8.0+b1"), jetpack="8.0"),
    case("meta-package disagrees", release(36, "4.3"), dpkg("nvidia-jetpack 6.2.1+b38"), jetpack="6.2"),
    case(
        "held core", {RELEASE_FILE: ""}, dpkg("nvidia-l4t-core 32.2.1-2019", status="hold ok installed"), l4t="32.2.1"
    ),
    case("removed", dpkg("libcudnn8 8.2.1.32-1", status="deinstall ok config-files"), cudnn=None),
    case("kernel package", dpkg("nvidia-l4t-kernel 4.9.337-tegra-32.7.4-2023"), l4t=None),
    case("code name", tree("quill", "tegra186"), soc="t186", module="p3310-1000", sm=62),
    case("shared carrier", tree("p3509-0000+p3636-0001", "tegra186"), module="p3636-0001"),
    case("nano 2GB", tree("p3542-0000+p3448-0003", "jetson-nano", "tegra210"), module="p3448-0003"),
    case("nano of no known SKU", tree("jetson-nano", "tegra210"), module=None, soc="t210"),
    case("two SKUs in the tree", XAVIER_NX, soc="t194", module=None),
    case("TNSPEC picks one", XAVIER_NX, tnspec("3668-200-0001"), module="p3668-0001"),
    case("EEPROM picks one", XAVIER_NX, {f"{TREE}/chosen/plugin-manager/ids/3668-0003-301": ""}, module="p3668-0003"),
    case(
        "EEPROM over the tree",
        tree("p3737-0000+p3701-0000", "tegra234", "tegra23x"),
        {f"{TREE}/chosen/ids": "3701-0001-500 3737-0000-500\n\0"},
        module="p3701-0001",
    ),
    case("shared tree", tree("p2822-0000+p2888-0001", "tegra194"), tnspec("2888-400-0004"), module="p2888-0004"),
    case("moved card", tree("p3450-0002", "tegra210"), tnspec("3448-300-0000"), module="p3448-0002"),
    case("TNSPEC of another SoC", tree("tegra194"), tnspec("3448-300-0000"), soc="t194", module=None),
    case("TNSPEC with no SKU", tnspec("3448-300-"), soc="t210", module=None),
    case("hex chip id", {BOOT_CONTROL: "TEGRA_CHIPID 0x23\r\n"}, soc="t234"),
    case("decimal chip id", {FUSE_CHIP_ID: "25\n"}, soc="t194"),
    case("soc bus", {"/sys/devices/soc0/family": "Tegra\n", "/sys/devices/soc0/soc_id": "35\n"}, soc="t234"),
    case("another maker's bus", {"/sys/devices/soc0/family": "Other\n", "/sys/devices/soc0/soc_id": "35\n"}, soc=None),
    case("another Tegra", tree("tegra210b01"), release(32, "3.1", "t210ref"), soc=None, l4t="32.3.1"),
    case("Orin Nano is no Nano", {"/tmp/nv_jetson_model": "NVIDIA Jetson Orin Nano Developer Kit\0"}, soc="t234"),
    case("apt source", {APT_SOURCE: "#deb http://r/jetson/t186 r32 main\ndeb http://r/jetson/t194 r32 main"}, sm=72),
    case("unfilled apt source", {APT_SOURCE: "deb http://r/jetson/<SOC> r32.7 main\n"}, soc=None),
    case("Thor before CUDA 13", tree("tegra264"), dpkg("cuda-cudart-12-8 12.8.57-1"), cuda="12.8", sm=101),
    case(
        "the link chooses",
        {"/usr/local/cuda": "-> /etc/alternatives/cuda", "/etc/alternatives/cuda": "-> /usr/local/cuda-11.4"},
        {"/usr/local/cuda-11.4/version.json": '{"cuda": {"name": "CUDA SDK", "version": "11.4.19"}}'},
        {"/usr/local/cuda-11.4/bin/nvcc": "", "/usr/local/cuda-12.2/bin/nvcc": ""},
        cuda="11.4",
        cuda_home="/usr/local/cuda-11.4",
        nvcc="/usr/local/cuda-11.4/bin/nvcc",
    ),
    case(
        "no link",
        {"/usr/local/cuda-9.0/bin/nvcc": "", "/usr/local/cuda-10.2/bin/nvcc": "", "/usr/local/cuda-12.2/compat/x": ""},
        cuda="10.2",
    ),
    case("cuda.h", {"/usr/local/cuda/include/cuda.h": defines("CUDA", VERSION=10020)}, cuda="10.2", nvcc=None),
    case("+cuda is not CUDA", dpkg("libnvinfer10 10.3.0.30-1+cuda12.5"), cuda=None, tensorrt="10.3.0"),
    case(
        "JetPack's numbers",
        dpkg("nvidia-tensorrt 6.2+b77", "nvidia-cudnn 6.2+b77", "nvidia-opencv 6.2+b77", "nvidia-cuda 6.2+b77"),
        **dict.fromkeys(["tensorrt", "cudnn", "opencv", "cuda"]),
    ),
    case("TensorRT 4", dpkg("libnvinfer4 4.1.3-1+cuda9.0", "tensorrt 4.0.2.0-1+cuda9.0"), tensorrt="4.0.2"),
    case("cuDNN 7", {"/usr/include/cudnn.h": defines("CUDNN", MAJOR=7, MINOR=6, PATCHLEVEL=3)}, cudnn="7.6.3"),
    case(
        "indirect macros",
        {
            f"{INCLUDE}/NvInferVersion.h": defines("T", A=10, B=13, C=3)
            + defines("NV_TENSORRT", MAJOR="T_A", MINOR="T_B", PATCH="T_C")
        },
        tensorrt="10.13.3",
    ),
    case("both OpenCVs", dpkg("libopencv 4.1.1-2-gd5a", "libopencv-core4.2 4.2.0+dfsg-5"), opencv="4.1.1"),
    case("our OpenCV", {f"{LIB}/libopencv_core.so.4.12.0": "-> /opt/jetforge/l", "/opt/jetforge/l": ""}, opencv=None),
    case(
        "system",
        {"/etc/os-release": "-> ../usr/lib/os-release", "/usr/bin/python3": "-> python3.6", "/usr/bin/python3.6": ""},
        {"/usr/lib/os-release": 'ID_LIKE=debian\nID=ubuntu\nVERSION_ID="18.04"\nVERSION_CODENAME=bionic'},
        dpkg("dpkg 1.19"),
        **{"os": "ubuntu", "os_version": "18.04", "os_codename": "bionic", "python": "3.6", "arch": "arm64"},
    ),
]


@pytest.mark.parametrize(("files", "expected"), CASES)
def test_facts(tmp_path, files, expected):
    facts = l4t.detect(lay(tmp_path, files))
    assert {name: facts[name] for name in expected} == expected


def test_development_files_change_no_version(tmp_path):
    home = "/usr/local/cuda-11.4"
    libraries = [f"{home}/targets/aarch64-linux/lib/libcudart.so.{version}" for version in ("11.0", "11.4.298")]
    runtime = dict.fromkeys([*libraries, f"{LIB}/libcudnn.so.8.6.0", f"{LIB}/libnvinfer.so.8.5.2"], "")
    development = {
        "/usr/local/cuda": "-> cuda-11.4",
        f"{home}/bin/nvcc": "",
        f"{home}/version.json": '{"cuda": {"version": "11.4.19"}}',
        f"{INCLUDE}/cudnn_version_v8.h": defines("CUDNN", MAJOR=8, MINOR=6, PATCHLEVEL=1),
        **dpkg("libnvinfer-dev 8.5.3-1+cuda11.4"),
    }
    for files in (runtime, development):
        facts = l4t.detect(lay(tmp_path, files))
        assert [facts[name] for name in ("cuda", "cuda_home", "cudnn", "tensorrt")] == ["11.4", home, "8.6.0", "8.5.2"]
    assert facts["origins"]["cudnn"] == f"{LIB}/libcudnn.so.8.6.0"


def test_a_jetson_build_host_does_not_name_the_root(tmp_path, monkeypatch):
    root = lay(tmp_path, {**tree("p3701-0005", "tegra234"), FUSE_CHIP_ID: "35", **tnspec("3448-300-0000")})
    monkeypatch.setattr(os.path, "ismount", lambda path: path == str(root.path / "sys"))
    facts = l4t.detect(root)
    assert (facts["soc"], facts["module"]) == ("t210", "p3448-0000")
    assert contexts.shows_build_host(LIVE, "root")
    assert not contexts.shows_build_host(LIVE, "container")


def test_a_missing_root_is_an_error(tmp_path):
    with pytest.raises(JetforgeError, match="not a folder"):
        l4t.detect(Root(tmp_path / "missing"))


@given(st.integers(28, 99), st.integers(0, 20), st.integers(0, 20), st.sampled_from(["", "\ufeff", "\n "]), st.text())
def test_only_the_release_file_s_first_line_counts(tmp_path, major, minor, patch, start, rest):
    line = release(major, f"{minor}.{patch}")[RELEASE_FILE].replace("\n", "\r\n")
    root = lay(tmp_path, {RELEASE_FILE: f"{start}{line}# R1 (release), REVISION: 1.1\n{rest}"})
    assert l4t.detect(root)["l4t"] == f"{major}.{minor}.{patch}"


WORDS = ["TNSPEC ", "TEGRA_CHIPID 0x", "3448-", "0000", "nvidia,", "\0", "\n", "#define CUDA_VERSION ", "Package: "]


@given(st.lists(st.sampled_from(WORDS) | st.text()).map("".join))
def test_no_content_stops_detection(tmp_path, text):
    names = [RELEASE_FILE, BOOT_CONTROL, APT_SOURCE, FUSE_CHIP_ID, f"{TREE}/compatible", "/var/lib/dpkg/status"]
    names += ["/usr/local/cuda/version.json", "/usr/local/cuda/include/cuda.h", "/etc/os-release"]
    facts = l4t.detect(lay(tmp_path, dict.fromkeys(names, text.replace("-> ", ""))))
    assert (facts["soc"] in l4t_tables.SOCS) == (facts["sm"] is not None)


@pytest.mark.parametrize(
    ("soc", "version", "name"), [("t210", "32.7.1", "t210"), ("t234", "36.4.3", "t234"), ("t234", "39.2.0", "som")]
)
def test_apt_soc(soc, version, name):
    assert l4t_tables.apt_soc(soc, version) == name


BOOTED = {
    "/proc/self/mountinfo": mount("/", "ext4"),
    "/proc/1/mountinfo": mount("/", "ext4"),
    "/proc/self/ns/pid": "-> pid:[4026531836]",
}


@pytest.mark.parametrize(
    ("differences", "context"),
    [
        ({}, "board"),
        ({"/.dockerenv": ""}, "board"),
        ({"/proc/1/mountinfo": ""}, "board"),
        ({"/run/.containerenv": ""}, "container"),
        ({"/run/systemd/container": "lxc"}, "container"),
        ({"/.dockerenv": "", "/proc/self/mountinfo": mount("/", "overlay")}, "container"),
        ({"/proc/self/ns/pid": "-> pid:[4026532500]"}, "container"),
        ({"/run/jetforge/unbooted": "", "/run/.containerenv": ""}, "root"),
        ({"/proc/self/mountinfo": ""}, "root"),
        ({"/proc/self/mountinfo": mount("/proc", "proc")}, "root"),
        ({"/proc/self/mountinfo": mount("/", "ext4", subtree="/srv/root")}, "root"),
        ({"/proc/self/mountinfo": mount("/", "ext4", device="7:0"), "/.dockerenv": ""}, "root"),
    ],
)
def test_context(tmp_path, differences, context):
    assert contexts.current(lay(tmp_path, {**BOOTED, **differences})) == context
