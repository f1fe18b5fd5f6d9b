"""Empty packages with the names and the shape of NVIDIA's repository for JetPack 6."""

from apt_host import SOURCES

OWN, LATER = "36.4.3-20250107174145", "36.4.7-20250918154033"
FLAG = "/opt/nvidia/l4t-packages/.nv-l4t-disable-boot-fw-update-in-preinstall"


def orin_root(host):
    """Make the host a root that has never booted, with nothing but the core of L4T."""
    server = host.server
    host.have(host.deb("nvidia-l4t-core", OWN))
    host.path("/run/jetforge").mkdir()
    host.path("/run/jetforge/unbooted").touch()
    host.path(SOURCES).write_text(server.source() + server.source("<SOC>"))
    for version in (OWN, LATER):
        of_release = {"Depends": f"nvidia-l4t-core (= {version})", "scripts": {"preinst": f"test -f {FLAG}"}}
        server.offer("nvidia-l4t-core", version, "t234")
        server.offer("nvidia-l4t-multimedia", version, "t234", **of_release)
        server.offer("nvidia-l4t-dla-compiler", version, **of_release)
    for release in ("12.6", "12.9"):
        suffix = release.replace(".", "-")
        server.offer(f"cuda-nvcc-{suffix}", files={f"/usr/local/cuda-{release}/bin/nvcc": ""})
        server.offer(f"cuda-toolkit-{suffix}", Depends=f"cuda-nvcc-{suffix}")
    for cuda in (12, 13):
        server.offer(f"libcudnn9-dev-cuda-{cuda}", "9.3.0.75-1")
    for name in ("tensorrt", "vpi3-dev"):
        server.offer(name)
    server.offer("deepstream-7.1", Depends="tensorrt, nvidia-l4t-multimedia")
