# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Sends a builder what a build needs, and starts it."""

import base64
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..module_utils import contexts, sizes
from ..module_utils.errors import JetforgeError
from ..module_utils.job import UNDER_WAY
from ..plugin_utils import native, roles, sources
from ..plugin_utils.action import display
from ..plugin_utils.build_action import BuildAction
from ..plugin_utils.builders import Order
from ..plugin_utils.claims import Claim
from ..plugin_utils.recipes import Recipe
from ..plugin_utils.store import Store
from ..plugin_utils.variables import environment_of

LAUNCHER = roles.OWN_ROLES / "recipe/files/launcher.sh"


class ActionModule(BuildAction):
    step = "start"

    def attend(self, order: Order, store: Store) -> bool:
        name, failures = order.task.build_name, self.blackboard.failures(self.share)
        for need, task in order.needs.items():
            self.blackboard.wait_for(self.share, f"collect-{task.build_name}")
            if task.build_name in failures:
                raise JetforgeError(f"It needs {need}, whose own build failed.")
        with store.lock("artifacts", name):
            if store.get("artifacts", name):  # another controller was quicker
                Claim(store, name).release()
                return False
            store.damage.clear()
            return self.start(order, store)

    def start(self, order: Order, store: Store) -> bool:
        task, environment = order.task, environment_of(self.settings)
        build, cost = task.build, task.build["cost"]
        needs = {name: need.build["key"] for name, need in order.needs.items()}
        common = {"name": task.build_name, "environment": environment}
        with ThreadPoolExecutor(1) as pool:  # the sources download while the builder installs its tools
            fetches = pool.map(lambda source: sources.fetch(source, store), task.item.sources.values())
            ready = self.call("_build", step="prepare", build=build, needs=needs, **common)
            fetched = dict(zip(task.item.sources, fetches, strict=True))
        for warning in store.damage:
            display.warning(warning)
        if ready["status"] in UNDER_WAY:
            self.say(f"{order.builder}: attaching to the build of {build['name']}")
            return False
        self.say(
            f"{order.builder}: {'building' if ready['status'] == 'absent' else 'resuming'} {build['name']}: "
            f"{cost['compiles']} files, {sizes.human(cost['disk'])} of disk, about {cost['core_minutes']:g} "
            "min of one PC core; a board needs several times that"
        )
        recipe = Recipe(roles.Role(Path(task.item.role)))
        job = {
            "build": build,
            "files": {name: base64.b64encode(recipe.file(name)).decode() for name in build["files"]},
            "toolchain": ready["toolchain"],
            "launcher": LAUNCHER.read_text(),
            "native": self.native_tools(order, ready, store),
            "build_dir": self.settings["jetson_build_dir"],
            "sources": {name: self.upload(fetched[name]) for name in ready["lacks_sources"]},
            "packages": [self.upload_package(order.needs[name].build, store) for name in ready["lacks_packages"]],
        }
        self.call("_build", step="start", order=job, **common)
        return True

    def native_tools(self, order: Order, ready: dict[str, Any], store: Store) -> dict[str, Any] | None:
        if ready["facts"]["context"] != contexts.ROOT or not self.settings["jetson_native_tools"]:
            return None
        facts = {**ready["facts"], "sm": order.task.build["platform"].get("sm")}
        provided = native.provide(self._connection, facts, ready["toolchain"], store, environment_of(self.settings))
        for note in provided["notes"]:
            self.say(f"{order.builder}: {note}")
        return provided
