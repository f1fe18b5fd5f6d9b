"""From a root's package list to x86 bundles, over signed repositories that are shaped like Ubuntu's and NVIDIA's."""

import functools
import hashlib
import http.server
import json
import threading
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import dpkg_status
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.module_utils.rootfs import Root
from ansible_collections.jetforge.jetson.plugins.plugin_utils import native, native_tools
from ansible_collections.jetforge.jetson.plugins.plugin_utils.native_archive import Archive, Source, x86_sources
from ansible_collections.jetforge.jetson.plugins.plugin_utils.store import Store

from lab.cuda import put
from lab.machine import require, run

ARM = "aarch64-linux-gnu"
ELF = "\x7fELF"


class Release(NamedTuple):
    codename: str
    l4t: str
    gcc: str
    cuda: str

    @property
    def major(self):
        return self.gcc.split(".")[0]

    @property
    def home(self):
        return f"usr/local/cuda-{self.cuda.rsplit('.', 1)[0]}"

    def cuda_packages(self):
        """From CUDA 12, cicc has a package of its own."""
        suffix = "-".join(self.cuda.split(".")[:2])
        owners = dict.fromkeys(("bin/nvcc", "bin/ptxas", "bin/cudafe++", "bin/fatbinary", "bin/nvlink"), "nvcc")
        owners |= {"nvvm/bin/cicc": "nvvm" if self.cuda >= "12" else "nvcc", "bin/cuobjdump": "cuobjdump"}
        return {
            f"cuda-{owner}-{suffix}": [f"{self.home}/{path}" for path in owners if owners[path] == owner]
            for owner in owners.values()
        }


BIONIC = Release("bionic", "r32.7", "7.5.0-3ubuntu1~18.04", "10.2.300-1")
RELEASES = [
    BIONIC,
    Release("focal", "r35.6", "9.4.0-1ubuntu1~20.04.2", "11.4.315-1"),
    Release("jammy", "r36.4", "11.4.0-1ubuntu1~22.04", "12.6.68-1"),
    Release("noble", "r38.2", "13.3.0-6ubuntu2~24.04", "13.0.48-1"),
]


def package(repository, name, version, paths, depends=""):
    """Build a package whose every file names its version, and return its entry for an index."""
    tree, deb = repository / "trees" / f"{name}_{version}", repository / f"{name}_{version}_amd64.deb"
    control = f"Package: {name}\nVersion: {version}\nArchitecture: amd64\nMaintainer: x\nDescription: x\n"
    control += f"Depends: {depends}\n" if depends else ""
    put(tree / "DEBIAN/control", control)
    for path in paths:
        put(tree / path, f"{ELF} {version}")
    run("dpkg-deb", "-Znone", "--build", tree, deb)
    digest = hashlib.sha256(deb.read_bytes()).hexdigest()
    return f"{control}Filename: {deb.name}\nSize: {deb.stat().st_size}\nSHA256: {digest}\n\n"


def publish(gpg, repository, suite, components):
    folder, sums = repository / "dists" / suite, ""
    for component, entries in components.items():
        index, text = f"{component}/binary-amd64/Packages", "".join(entries)
        put(folder / index, text)
        sums += f" {hashlib.sha256(text.encode()).hexdigest()} {len(text)} {index}\n"
    head = f"Suite: {suite}\nDate: {formatdate(usegmt=True)}\nComponents: {' '.join(components)}\n"
    put(folder / "Release", f"{head}Architectures: amd64\nSHA256:\n{sums}")
    run(*gpg, "--clearsign", "--output", folder / "InRelease", folder / "Release")


def publish_release(gpg, top, release):
    ubuntu, nvidia = top / "ubuntu", top / "jetson/x86_64" / release.codename
    parts = f"usr/{'libexec' if release.codename == 'noble' else 'lib'}/gcc-cross/{ARM}/{release.major}"
    gcc_parts = [f"{parts}/{name}" for name in ("collect2", "lto1", "lto-wrapper", "liblto_plugin.so")]
    contents = {
        "cpp": [f"{parts}/cc1"],
        "gcc": [f"usr/bin/{ARM}-gcc-{release.major}", *gcc_parts],
        "g++": [f"usr/bin/{ARM}-g++-{release.major}", f"{parts}/cc1plus"],
    }
    needs = "libisl (>= 0.15), libc6-dev-arm64-cross"
    compilers = [
        package(ubuntu, f"{name}-{release.major}-{ARM}", f"{release.gcc}cross1", paths, needs)
        for name, paths in contents.items()
    ]
    isl = package(ubuntu, "libisl", f"0.{release.major}", ["usr/lib/x86_64-linux-gnu/libisl.so.19"])
    publish(gpg, ubuntu, f"{release.codename}-updates", {"main": [isl], "universe": compilers, "multiverse": []})
    cuda = [
        package(nvidia, name, version, paths)
        for name, paths in release.cuda_packages().items()
        for version in (release.cuda, release.cuda.replace("-1", "9-1"))
    ]
    publish(gpg, nvidia, release.l4t, {"main": cuda})


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    require("gnupg")
    top, keys = tmp_path_factory.mktemp("mirror"), tmp_path_factory.mktemp("keys")
    gpg = ("gpg", "--batch", "--homedir", keys)
    run(*gpg, "--passphrase=", "--quick-generate-key", "mirror", "ed25519", "sign", "never")
    for release in RELEASES:
        publish_release(gpg, top, release)
    key = run(*gpg, "--armor", "--export")
    run("gpgconf", "--homedir", keys, "--kill", "gpg-agent")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=top)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(url=f"http://user:s3cret@127.0.0.1:{server.server_port}", key=key, top=top)
        server.shutdown()


class Builder:
    """A root of one release, as far as the choice of tools reads it."""

    def __init__(self, folder, mirror, release, **other_versions):
        self.folder, self.root = folder, folder / "root"
        put(self.root / "etc/os-release", f"ID=ubuntu\nVERSION_CODENAME={release.codename}\n")
        ports, suite = f"{mirror.url}/ubuntu-ports/", f"{release.codename}-updates"
        if release.codename == "noble":
            self.key = self.root / "usr/share/keyrings/ubuntu.gpg"
            stanza = f"Types: deb\nURIs: {ports}\nSuites: {suite}\nComponents: main\nArchitectures: arm64\n"
            put(
                self.root / "etc/apt/sources.list.d/ubuntu.sources",
                f"{stanza}Signed-By: /usr/share/keyrings/ubuntu.gpg\n",
            )
        else:
            self.key = self.root / "etc/apt/trusted.gpg.d/ubuntu.asc"
            put(self.root / "etc/apt/sources.list", f"deb [arch=arm64] {ports} {suite} main\r\n")
        put(self.key, mirror.key)
        # Until a root is flashed, NVIDIA's list has a placeholder for the SoC.
        lines = (f"deb {mirror.url}/jetson/{part} {release.l4t} main\n" for part in ("common", "<SOC>"))
        put(self.root / "etc/apt/sources.list.d/nvidia-l4t-apt-source.list", "".join(lines))
        self.toolchain = {"nvcc": "/usr/local/cuda/bin/nvcc"}
        for name in ("gcc", "g++"):
            self.toolchain[name] = f"/usr/bin/{name}-{release.major}"
            put(self.root / f"usr/bin/{ARM}-{name}-{release.major}", ELF)
            (self.root / self.toolchain[name][1:]).symlink_to(f"{ARM}-{name}-{release.major}")
        put(self.root / release.home / "bin/nvcc", ELF)
        (self.root / "usr/local/cuda").symlink_to(f"/{release.home}")
        installed = release._replace(**other_versions)
        versions = {f"gcc-{release.major}": installed.gcc}
        for name, paths in release.cuda_packages().items():
            versions[name] = installed.cuda
            put(self.root / f"var/lib/dpkg/info/{name}.list", "".join(f"/{path}\n" for path in paths))
        stanza = "Package: {}\nVersion: {}\nStatus: install ok installed\nArchitecture: arm64\n\n"
        put(self.root / "var/lib/dpkg/status", "".join(stanza.format(*item) for item in versions.items()))

    def supply(self, *names, offline=False):
        """Return what a new sandbox gets for these tools: each file's name, with the version that it is from."""
        run_folder = self.folder / f"run-{len(list(self.folder.iterdir()))}"
        (run_folder / "shared").mkdir(parents=True)
        root = Root(self.root)
        installed = dpkg_status.installed(root)
        box = SimpleNamespace(root=root, shared=run_folder / "shared")
        archive = functools.partial(Archive, root, run_folder, {"no_proxy": "127.0.0.1"}, None)
        store = Store(self.folder / "store", offline)
        supplier = native.Supplier(box, store, archive, native_tools.runtime(installed))
        for tool in native_tools.wanted(root, installed, self.toolchain):
            if tool.name in names:
                supplier.supply(tool)
        return {path.name: path.read_text().split()[1] for path in box.shared.rglob("*") if path.is_file()}


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.codename)
def test_a_release_gets_its_own_versions_and_then_needs_no_network(tmp_path, mirror, release):
    builder = Builder(tmp_path, mirror, release)
    supplied = builder.supply("gcc", "nvcc", "CUDA back ends")
    assert supplied["cc1plus"] == supplied[f"{ARM}-gcc-{release.major}"] == f"{release.gcc}cross1"
    assert supplied["nvcc"] == supplied["cicc"] == supplied["ptxas"] == release.cuda
    assert "libisl.so.19" in supplied
    assert builder.supply("gcc", "nvcc", "CUDA back ends", offline=True) == supplied
    assert "s3cret" not in json.dumps([path.read_text() for path in tmp_path.glob("store/tools/*.json")])


def test_gcc_may_be_of_another_revision_but_not_of_another_release(tmp_path, mirror):
    assert Builder(tmp_path / "a", mirror, BIONIC, gcc="7.5.0-1").supply("gcc")["cc1"] == f"{BIONIC.gcc}cross1"
    with pytest.raises(JetforgeError, match=r"no x86 cpp-7-aarch64-linux-gnu 7\.4\.0-1, only 7\.5\.0"):
        Builder(tmp_path / "b", mirror, BIONIC, gcc="7.4.0-1").supply("gcc")


def test_cuda_must_match_exactly(tmp_path, mirror):
    with pytest.raises(JetforgeError, match=r"no x86 cuda-nvcc-10-2 10\.2\.300-2"):
        Builder(tmp_path, mirror, BIONIC, cuda="10.2.300-2").supply("nvcc")


def test_a_repository_that_the_root_does_not_trust_is_not_used(tmp_path, mirror):
    builder = Builder(tmp_path, mirror, BIONIC)
    builder.key.unlink()
    with pytest.raises(JetforgeError, match="is not signed") as refusal:
        builder.supply("nvcc")
    assert "s3cret" not in str(refusal.value)


def test_a_damaged_package_is_not_used(tmp_path, mirror):
    deb = mirror.top / f"jetson/x86_64/bionic/cuda-cuobjdump-10-2_{BIONIC.cuda}_amd64.deb"
    deb.write_bytes(deb.read_bytes().replace(b"ELF", b"elf"))
    with pytest.raises(JetforgeError, match="Hash Sum mismatch") as refusal:
        Builder(tmp_path, mirror, BIONIC).supply("cuobjdump")
    assert "s3cret" not in str(refusal.value)
    assert not list(Path(tmp_path).glob("store/tools/*"))


def test_offline_with_an_empty_store_says_so(tmp_path, mirror):
    with pytest.raises(JetforgeError, match="jetson_offline"):
        Builder(tmp_path, mirror, BIONIC).supply("gcc", offline=True)


@pytest.mark.parametrize(
    ("uri", "suite", "chosen", "twin"),
    [
        ("http://ports.ubuntu.com/ubuntu-ports/", "focal", None, "http://archive.ubuntu.com/ubuntu"),
        ("http://us.ports.ubuntu.com/", "focal-security", None, "http://us.archive.ubuntu.com/ubuntu"),
        ("http://ports.ubuntu.com/ubuntu-ports", "focal", "http://mirror.example/u", "http://mirror.example/u"),
        ("https://nvidia.example/jetson/t194", "r35.6", None, "https://nvidia.example/jetson/x86_64/focal"),
        ("https://nvidia.example/jetson/t210", "r32.7", None, "https://nvidia.example/jetson/x86_64/bionic"),
        ("https://n.example/cuda/repos/ubuntu2004/arm64/", "/", None, "https://n.example/cuda/repos/ubuntu2004/x86_64"),
        ("file:/var/cuda-repo-l4t-11-4-local", "/", None, None),
    ],
)
def test_where_the_x86_packages_are(uri, suite, chosen, twin):
    twins = x86_sources(Source(uri, suite, "main"), "ubuntu", "focal", chosen)
    assert {source.uri for source in twins} == ({twin} if twin else set())
