# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The shell of root hosts."""

DOCUMENTATION = r"""
name: _rootfs
short_description: The POSIX shell, with Ansible's own files kept out of a root host
description:
  - Private to the C(jetforge.jetson.rootfs) connection, whose C(/tmp) goes when the run ends.
author: The jetforge contributors
extends_documentation_fragment:
  - ansible.builtin.shell_common
options:
  remote_tmp:
    default: /tmp
  async_dir:
    default: /tmp/.ansible_async
"""

from ansible.plugins.shell import sh  # noqa: E402


class ShellModule(sh.ShellModule):  # type: ignore[misc]
    pass
