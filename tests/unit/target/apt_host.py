"""A host with the real apt and dpkg and no packages, in a mount namespace, and repositories for it on loopback."""

import hashlib
import http.server
import json
import socketserver
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

PROJECT = Path(__file__).parents[3]
ARCH = subprocess.check_output(["dpkg", "--print-architecture"]).decode().strip()
SOURCES = "/etc/apt/sources.list.d/nvidia-l4t-apt-source.list"
# Ends the call and all that it started, once, as a power cut would.
CUT = "[ -e /run/cut ] || { touch /run/cut; kill -9 0; }"

FURNISH = """
set -e
mount -t tmpfs tmpfs /run
# Whiteouts, which hide a CUDA of the machine's own.
for path in /usr/local/cuda* /usr/bin/nvcc /usr/include/{,*/}{cuda.h,cudnn*,NvInfer*} /usr/lib/*/libcud{art,nn}*; do
    if [ -e "$path" ] || [ -L "$path" ]; then mkdir -p "/run/upper${path%/*}"; mknod "/run/upper$path" c 0 0; fi
done
for folder in /etc /opt /usr /var/lib; do
    mkdir -p /run/upper$folder /run/work$folder
    mount -t overlay -o lowerdir=$folder,upperdir=/run/upper$folder,workdir=/run/work$folder overlay $folder
done
for folder in /etc/apt /var/lib/dpkg /var/lib/apt /var/lib/jetforge /var/cache/apt /var/log; do
    mkdir -p $folder
    mount -t tmpfs -o mode=755 tmpfs $folder
done
mkdir -p /etc/apt/apt.conf.d /etc/apt/preferences.d /etc/apt/sources.list.d /var/log/apt
mkdir -p /var/lib/dpkg/updates /var/lib/dpkg/info /var/lib/apt/lists/partial /var/cache/apt/archives/partial
touch /var/lib/dpkg/status
echo 'Acquire::Retries::Delay "false";' > /etc/apt/apt.conf.d/quick
echo ready
read _
"""
CALL = """
import encodings.utf_8_sig, json, os, sys
from ansible_collections.jetforge.jetson.plugins.module_utils import apt, apt_locks, errors, jetpack
try:
    print(json.dumps({"value": eval(sys.argv[1])}))
except errors.JetforgeError as error:
    print(json.dumps({"error": str(error)}))
"""


class Failure(Exception):
    pass


class Killed(Exception):
    pass


def make_deb(folder, name, version="1", files=None, scripts=None, **fields):
    """Each package has /opt/NAME, which holds its version."""
    path = Path(folder, f"{name}_{version}.deb")
    control = {"Package": name, "Version": version, "Architecture": "all", "Maintainer": "-", "Description": name}
    text = "".join(f"{key}: {value}\n" for key, value in {**control, **fields}.items())
    contents = {f"opt/{name}": version, "DEBIAN/control": text, **(files or {})}
    contents.update({f"DEBIAN/{script}": f"#!/bin/sh\n{body}\n" for script, body in (scripts or {}).items()})
    with tempfile.TemporaryDirectory() as tree:
        for inner, content in contents.items():
            file = Path(tree, inner.lstrip("/"))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content)
            file.chmod(0o755)
        Path(tree).chmod(0o755)
        subprocess.run(["dpkg-deb", "-Znone", "--build", tree, str(path)], stdout=subprocess.DEVNULL, check=True)
    return path, text


class Server(socketserver.ThreadingMixIn, http.server.HTTPServer):
    """Serves repositories in NVIDIA's layout, directly or as a proxy."""

    daemon_threads = True

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.requests, self.packages = folder, [], {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def source(self, repository="common"):
        return f"deb [trusted=yes] {self.url}/jetson/{repository} stable main\n"

    def offer(self, name, version="1", repository="common", **options):
        path, control = make_deb(self.folder, name, version, **options)
        content = path.read_bytes()
        index = f"Filename: pool/{path.name}\nSize: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n\n"
        self.packages.setdefault(repository, {})[path.name] = (control + index, content)
        return path

    def withdraw(self, path):
        del self.packages["common"][path.name]

    def content(self, path):
        repository, _, rest = path[len("/jetson/") :].partition("/")
        packages = self.packages[repository]
        listing = f"main/binary-{ARCH}/Packages"
        index = "".join(stanza for stanza, _ in packages.values()).encode()
        release = "Suite: stable\nDate: Wed, 01 Jan 2025 00:00:00 UTC\nComponents: main\n"
        release += f"Architectures: {ARCH}\nSHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} {listing}\n"
        pool = {f"pool/{name}": content for name, (_, content) in packages.items()}
        return {"dists/stable/Release": release.encode(), f"dists/stable/{listing}": index, **pool}[rest]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Proxy-Authorization")))
        try:
            content = self.server.content(unquote(urlsplit(self.path).path))
        except KeyError:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Host:
    def __init__(self, pid, folder):
        self.enter = ["nsenter", f"--mount=/proc/{pid}/ns/mnt", f"--wd={PROJECT}"]
        self.root, self.folder = Path(f"/proc/{pid}/root"), folder
        self.server = Server(folder)
        self.path(SOURCES).write_text(self.server.source())

    def path(self, inner):
        return self.root / inner.lstrip("/")

    def deb(self, *arguments, **options):
        return str(make_deb(self.folder, *arguments, **options)[0])

    def start(self, *argv, **options):
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "PYTHONPATH": str(PROJECT / "collections")}
        return subprocess.Popen(
            [*self.enter, *map(str, argv)],
            env={**environment, **options.pop("env", {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            encoding="utf-8",
        )

    def run(self, *argv, **options):
        process = self.start(*argv, **options)
        output = process.communicate(timeout=120)[0]
        if process.returncode:
            raise Killed() if process.returncode == -9 else Failure(output)
        return output

    def begin(self, expression):
        return self.start(sys.executable, "-c", CALL, expression)

    def call(self, expression):
        answer = json.loads(self.run(sys.executable, "-c", CALL, expression))
        if "error" in answer:
            raise Failure(answer["error"])
        return answer["value"]

    def install(self, *wanted, environment=None, reinstall=False):
        return self.call(f"apt.Apt({environment or {}!r}).install({wanted!r}, {reinstall})")

    def remove(self, *names):
        return self.call(f"apt.Apt({{}}).remove({names!r})")

    def have(self, *debs):
        self.run("dpkg", "--install", *debs)

    def packages(self):
        """dpkg's own word: the version of each package that is whole, and the status of any other."""
        rows = self.run("dpkg-query", "--show", "--showformat=${Package}\t${Version}\t${Status}\n").splitlines()
        listed = (row.split("\t") for row in rows)
        return {name: version if status == "install ok installed" else status for name, version, status in listed}


@pytest.fixture
def host(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--mount", "bash", "-c", FURNISH], **pipes) as keeper:
        assert keeper.stdout.readline() == b"ready\n", "these tests need root, and overlay mounts"
        made = Host(keeper.pid, tmp_path)
        yield made
        made.server.shutdown()
        made.server.server_close()
