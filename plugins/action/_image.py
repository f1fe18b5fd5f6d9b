# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The golden_image role's steps on the controller. They read its variables themselves, so no secret is an argument."""

import multiprocessing
import os
from pathlib import Path
from typing import Any

from ansible import constants

from ..plugin_utils import roles
from ..plugin_utils.action import PipelineAction
from ..plugin_utils.image import manifest, settings
from ..plugin_utils.image.workshop import Workshop
from ..plugin_utils.variables import plain


class ActionModule(PipelineAction):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        own, swap = (self.variables.of(roles.own(name)) for name in ("golden_image", "swap"))
        controller = (multiprocessing.parent_process() or multiprocessing.current_process()).pid or os.getpid()
        workshop = Workshop(settings.read(self.settings | swap | own), Path(constants.DEFAULT_LOCAL_TMP), controller)
        if arguments["step"] == "discard":
            workshop.discard()
            return {}
        if arguments["step"] == "finish":
            record = workshop.finish(plain(self.task_vars["ansible_facts"]["jetson_report"]))
            summary = manifest.summary(record, workshop.settings.output)
            return {"changed": True, "summary": summary, "warnings": workshop.warnings}
        if self._task.check_mode:
            workshop.check()
            return {"changed": True}
        return {"changed": True, "missing_packages": workshop.open(), "root": str(workshop.root)}
