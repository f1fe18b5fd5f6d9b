# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The golden_image role's steps on the controller. They read its variables themselves, so no secret is an argument."""

import multiprocessing
import os
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..module_utils.errors import JetforgeError
from ..plugin_utils.image import manifest, settings
from ..plugin_utils.image.workshop import Workshop

SWAP_DEFAULTS = Path(__file__).parents[2] / "roles/swap/defaults/main.yml"


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset(["step"])
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = {**self._loader.load_from_file(str(SWAP_DEFAULTS)), **(task_vars or {})}
        controller = multiprocessing.parent_process() or multiprocessing.current_process()

        def get(name: str) -> Any:
            return self._templar.template(variables.get(name))

        try:
            workshop = Workshop(settings.read(get), Path(constants.DEFAULT_LOCAL_TMP), controller.pid or os.getpid())
            result = self._take_step(workshop, variables.get("jetson_report", {}))
        except (JetforgeError, OSError) as error:
            raise AnsibleActionFail(str(error)) from None
        return {**super().run(tmp, task_vars), **result, "warnings": workshop.warnings}

    def _take_step(self, workshop: Workshop, report: dict[str, Any]) -> dict[str, Any]:
        step = self._task.args["step"]
        if step == "discard":
            workshop.discard()
            return {}
        if step == "finish":
            return {"changed": True, "summary": manifest.summary(workshop.finish(report), workshop.settings.output)}
        if self._task.check_mode:
            workshop.check()
            return {"changed": True}
        return {"changed": True, "missing_packages": workshop.open(), "root": str(workshop.root)}
