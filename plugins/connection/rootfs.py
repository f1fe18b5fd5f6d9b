# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A root directory or a disk image as an inventory host."""

DOCUMENTATION = r"""
name: rootfs
short_description: Run tasks in a root directory or a disk image
description:
  - Treats an unbooted arm64 root, such as C(Linux_for_Tegra/rootfs), as a host. On an x86 machine qemu runs its
    programs.
  - The root gets C(/proc), C(/dev), a read-only C(/sys), its own C(/run) and C(/tmp), this machine's DNS and a
    C(policy-rc.d) that starts no service, all in private namespaces.
  - One sandbox serves a root for a whole run. It ends, with every process in it, when the controller ends or is
    killed. C(meta=reset_connection) ends it at once, and returns when nothing is mounted any more.
  - Tasks run as root. C(become) needs no sudo in the root, and no password.
author: The jetforge contributors
requirements:
  - Linux 5.3 or later, root's rights, bubblewrap and util-linux on the controller
  - qemu-user-static, unless the controller is arm64
extends_documentation_fragment:
  - ansible.builtin.connection_pipelining
options:
  root:
    description: The root's folder, or a raw disk image that holds it in an ext4 file system.
    type: str
    default: inventory_hostname
    vars:
      - name: inventory_hostname
      - name: ansible_host
  offset:
    description: For an image, the byte at which the file system starts.
    type: int
    default: 0
    vars:
      - name: ansible_rootfs_offset
  size:
    description: For an image, the partition's size in bytes. 0 means up to the end of the file.
    type: int
    default: 0
    vars:
      - name: ansible_rootfs_size
  x86_mirror:
    description:
      - The Ubuntu mirror from which builds in this root get their x86 compilers.
      - By default it is derived from the root's C(ubuntu-ports) mirror, which has no x86 packages.
    type: str
    vars:
      - name: ansible_rootfs_x86_mirror
"""

import multiprocessing
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.connection import ConnectionBase
from ansible.utils.display import Display

from ..module_utils.errors import JetforgeError
from ..plugin_utils import sandbox

display = Display()
MODULE_MARKER = b"\n_ANSIBALLZ_WRAPPER = True"
BYTECODE_CACHE = Path(__file__).parents[1] / "module_utils/bytecode_cache.py"


def with_bytecode_cache(module: bytes) -> bytes:
    """Any input but a pipelined module stays as it is."""
    head, marker, rest = module.partition(MODULE_MARKER)
    if not marker or head.count(b"\n") > 2:
        return module
    return head + f"\nexec({BYTECODE_CACHE.read_text()!r}, {{'__name__': '__main__'}})".encode() + marker + rest


def as_user(user: str | None, command: str) -> str:
    if user in (None, "", "root"):
        return command
    return shlex.join(["runuser", "-u", str(user), "--", "/bin/sh", "-c", command])


class Connection(ConnectionBase):
    transport = "jetforge.jetson.rootfs"
    has_pipelining = True
    has_tty = False
    default_user = "root"
    _shell_type = "jetforge.jetson._rootfs"

    def set_become_plugin(self, plugin: Any) -> None:
        if plugin:
            plugin.build_become_command = lambda command, _shell: as_user(plugin.get_option("become_user"), command)
        super().set_become_plugin(plugin)

    def sandbox(self) -> sandbox.Sandbox:
        """Return this run's sandbox for the root, which the first caller starts."""
        partition = sandbox.Partition(self.get_option("offset"), self.get_option("size"))
        controller = multiprocessing.parent_process() or multiprocessing.current_process()
        try:
            return sandbox.start(Path(constants.DEFAULT_LOCAL_TMP), self.get_option("root"), partition, controller.pid)
        except JetforgeError as error:
            raise AnsibleConnectionFailure(str(error)) from error

    def _connect(self) -> "Connection":
        self._connected = True
        return self

    def _run(self, command: str, **streams: Any) -> "subprocess.CompletedProcess[bytes]":
        display.vvv(f"EXEC {command}", host=self.get_option("root"))
        return self.sandbox().run(["/bin/sh", "-c", command], **streams)

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        result = self._run(cmd, input=with_bytecode_cache(in_data or b""), stdout=subprocess.PIPE)
        return result.returncode, result.stdout, result.stderr

    def _copy(self, command: str, **streams: Any) -> None:
        """Let the root's own programs open its files, so that no link leads out of it."""
        result = self._run(command, **streams)
        if result.returncode:
            raise AnsibleError(f"Cannot copy a file in {self.get_option('root')}: {os.fsdecode(result.stderr).strip()}")

    def put_file(self, in_path: str, out_path: str) -> None:
        with Path(os.fsdecode(in_path)).open("rb") as source:
            self._copy(f"cat > {shlex.quote(os.fsdecode(out_path))}", stdin=source, stdout=subprocess.DEVNULL)

    def fetch_file(self, in_path: str, out_path: str) -> None:
        with Path(os.fsdecode(out_path)).open("wb") as target:
            self._copy(f"cat < {shlex.quote(os.fsdecode(in_path))}", stdin=subprocess.DEVNULL, stdout=target)

    def reset(self) -> None:
        # For this one call, ansible-core 2.16 fills in templates in the play context but not in the options.
        sandbox.stop(Path(constants.DEFAULT_LOCAL_TMP), self._play_context.remote_addr)

    def close(self) -> None:
        self._connected = False
