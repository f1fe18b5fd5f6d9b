# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Watches a build to its end, and puts its package in the store."""

import datetime
import time
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..module_utils import files
from ..module_utils.errors import JetforgeError
from ..plugin_utils.build_action import BuildAction
from ..plugin_utils.builders import Order
from ..plugin_utils.claims import Claim
from ..plugin_utils.store import Store

# The builder answers as soon as the build ends, so this only sets how often progress is told.
PROGRESS_S = 30
RECONNECT_PAUSES_S = (2, 5, 15)
ENDINGS = {
    "interrupted": "It was cut short, by a reboot or a kill. The next run resumes it.",
    "absent": "It was deleted from the builder. The next run starts it again.",
}


def progress(state: dict[str, Any]) -> str:
    elapsed = datetime.timedelta(seconds=round(sum(state["seconds"].values())))
    doing = {"queued": "waiting for another build", "prepare": "unpacking", "package": "packaging"}.get(state["phase"])
    return f"{state['percent']}%, {elapsed} elapsed, " + (doing or f"{state['jobs']} job{'s' * (state['jobs'] != 1)}")


class ActionModule(BuildAction):
    step = "collect"
    follows = "start"

    def attend(self, order: Order, store: Store) -> bool:
        name, label, told = order.task.build_name, f"{order.builder}: {order.task.build['name']}", 0
        while True:
            state = self.wait(name)
            for note in state.get("notes", [])[told:]:
                self.say(f"{label}: {note}")
                told += 1
            if state["status"] != "running":
                break
            self.say(f"{label} {progress(state)}")
        with store.lock("artifacts", name):
            collected = store.get("artifacts", name) is None
            if collected:
                self.collect(order, state, store)
                self.say(f"{label} is built and stored")
            Claim(store, name).release()
            self.call("_build", step="discard", name=name)
        return collected

    def wait(self, name: str) -> Any:
        """The build does not need SSH, so a dropped connection is worth a few more tries."""
        for pause in RECONNECT_PAUSES_S:
            try:
                return self.call("_watch", name=name, seconds=PROGRESS_S)
            except AnsibleConnectionFailure:
                time.sleep(pause)
        return self.call("_watch", name=name, seconds=PROGRESS_S)

    def collect(self, order: Order, state: dict[str, Any], store: Store) -> None:
        if state["status"] == "failed":
            raise JetforgeError(f"{state['error']}\nThe whole log is {state['log']} on {order.builder}.")
        if state["status"] != "done":
            raise JetforgeError(ENDINGS[state["status"]])
        build, name = order.task.build, order.task.build_name
        with store.scratch() as scratch:
            package = scratch / "package.deb"
            self._connection.fetch_file(state["package"], str(package))
            if files.digest(package) != state["result"]["sha256"]:
                self.call("_build", step="discard", name=name)
                raise JetforgeError(
                    "The package was damaged on the builder or on its way. The next run builds it anew."
                )
            details = {
                **{field: build[field] for field in ("name", "version", "key", "platform", "needs", "files")},
                **state["result"],
                "sources": order.task.item.origins(),
                "builder": order.builder,
                "compiles": state["compiles"],
                "seconds": state["seconds"],
            }
            store.put("artifacts", name, package, details)
