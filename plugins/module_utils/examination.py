"""Proves a host's frameworks anew, and gathers what could explain a failure. It writes only to temporary folders."""

import grp
import os
import pwd
import tempfile
from pathlib import Path
from typing import Any, Dict, List, Sequence

from . import contexts, hiding, installation, layout, probing, proof
from .probing import Step

STATIC_TLS = "cannot allocate memory in static TLS block"
GPU_DEVICES = ("nvmap", "nvhost-ctrl", "nvhost-*gpu", "nvgpu/*/ctrl", "nvidia0", "nvidiactl", "dri/renderD*")


def lacking_groups(user: pwd.struct_passwd, devices: Path = Path("/dev")) -> List[str]:
    """L4T gives its GPU to `video`, and from JetPack 6 a part of it to `render`."""
    nodes = [path.stat() for pattern in GPU_DEVICES for path in devices.glob(pattern)]
    guarding = {node.st_gid for node in nodes if node.st_gid and node.st_mode & 0o006 != 0o006}
    own = os.getgrouplist(user.pw_name, user.pw_gid)
    needed = [group for group in grp.getgrall() if group.gr_name == "video" or group.gr_gid in guarding]
    return sorted(group.gr_name for group in needed if user.pw_uid and group.gr_gid not in own)


class Examination:
    def __init__(self, requests: List[Dict[str, Any]], scratch: Path) -> None:
        self.requests = {request["name"]: request for request in requests}
        self.scratch = scratch
        self.context = contexts.current()
        self.user = proof.prover(self.context)
        self.loader = proof.loader_environment(self.context)
        self.found: Dict[str, Dict[str, Any]] = {}

    def prove(self, name: str) -> None:
        request, paths = self.requests[name], installation.owned_paths(name)
        record = proof.attempt(request, paths, self.context, self.scratch / name)
        self.found[name] = {"proof": record, "copies": [], "orders": []}

    def environments(self) -> Dict[str, Dict[str, Path]]:
        """For each interpreter, the folder of each framework that it serves."""
        found: Dict[str, Dict[str, Path]] = {}
        for name in self.requests:
            for folder in sorted(layout.PREFIXES.glob(f"python3*/{layout.PYTHON_PACKAGES}/{name}")):
                found.setdefault(str((folder.parents[1] / "bin/python3").resolve()), {})[name] = folder
        return found

    def find_copies(self, python: str, folders: Dict[str, Path]) -> None:
        for name, copies in hiding.copies(python, folders, self.user, self.loader).items():
            self.found[name]["copies"] += copies

    def try_orders(self, python: str, names: Sequence[str], imports: List[str], preload: List[str]) -> List[str]:
        """Forwards and backwards, each pair is imported in both orders. Return the `imports` that work."""
        frameworks = {
            name: Step(str(self.scratch / name / f"{name}.py"), self.requests[name]["levels"][0])
            for name in names
            if layout.reaches(self.found[name]["proof"]["level"], "imported")
        }
        steps = {**{module: Step(module) for module in imports}, **frameworks}
        environment = {**self.loader, "LD_PRELOAD": " ".join(preload)}
        working = []
        for order in [list(steps), list(steps)[::-1]] if imports or len(steps) > 1 else []:
            outcomes = probing.together(python, [steps[name] for name in order], self.user, environment, go_on=True)
            for place, (name, (error, _)) in enumerate(zip(order, outcomes)):
                if not error or STATIC_TLS in error:
                    working.append(name)
                concerned = [each for each in order[: place + 1] if each in frameworks]
                if error and STATIC_TLS in error and concerned:
                    failure = {"python": python, "before": order[:place], "name": name, "error": error}
                    self.found[concerned[-1]]["orders"].append(failure)
        return working


def examine(requests: List[Dict[str, Any]], imports: List[str], preload: List[str]) -> Dict[str, Any]:
    """`requests` are as for a proof, each with the path that is `damaged`, if any. `imports` are the user's modules."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        examination = Examination(requests, Path(scratch).resolve())
        for request in requests:
            examination.prove(request["name"])
            examination.found[request["name"]]["deleted"] = not os.path.lexists(request["damaged"] or "/")
        working, environments = [], examination.environments()
        for python, folders in environments.items():
            examination.find_copies(python, folders)
            frameworks = [name for name, folder in folders.items() if folder.parents[1].name != name]
            working += examination.try_orders(python, frameworks, imports, preload)
    return {
        "frameworks": examination.found,
        "lacking_groups": lacking_groups(examination.user),
        "failed_imports": [module for module in imports if environments and module not in working],
    }
