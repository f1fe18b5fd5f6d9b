# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Inspects a builder that is not among the play's hosts, once for all of them."""

from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..module_utils.errors import JetforgeError
from ..plugin_utils.action import PipelineAction


class ActionModule(PipelineAction):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        builder, board = arguments["builder"], self.blackboard
        with board.lock(f"inspect-{builder}"):
            if builder not in board.plans and builder not in board.surveys:
                board.surveys.put(builder, self.survey())
        return {}

    def survey(self) -> dict[str, Any]:
        own = self.blackboard.plans.get(self.host)
        frameworks = own.tasks if own else []
        try:
            request = {"frameworks": {name: [] for name in frameworks}, "build_dir": self.settings["jetson_build_dir"]}
            survey: dict[str, Any] = self.call("_survey", **request, swap_file=None)
        except AnsibleConnectionFailure as error:
            return {"error": f"It cannot be reached: {str(error).strip()}"}
        except JetforgeError as error:
            return {"error": str(error)}
        return {"error": " ".join(survey["problems"])} if survey["problems"] else survey
