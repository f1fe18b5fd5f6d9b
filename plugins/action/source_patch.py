# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Reads the patches on the controller, and sends them with the module in one round trip."""

import base64
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleError
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        src = self._task.args.get("src")
        # Ansible would split a single name at its commas.
        names = [src] if isinstance(src, str) else src
        if not isinstance(names, list) or not all(isinstance(name, str) and name for name in names):
            raise AnsibleActionFail("src must be a patch file on the controller, or a list of them.")
        arguments = {**self._task.args, "src": names, "_contents": [self._encoded(name) for name in names]}
        result.update(self._execute_module("jetforge.jetson.source_patch", arguments, task_vars=task_vars))
        self._remove_tmp_path(self._connection._shell.tmpdir)
        return result

    def _encoded(self, name: str) -> str:
        try:
            path = self._loader.get_real_file(self._find_needle("files", name))
            content = Path(path).read_bytes()
        except (AnsibleError, OSError) as error:
            raise AnsibleActionFail(f"Cannot read the patch {name} on the controller: {error}") from error
        self._loader.cleanup_tmp_file(path)
        return base64.b64encode(content).decode()
