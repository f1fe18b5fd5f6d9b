"""Lets a build in an emulated root run x86 builds of the same tools. See docs/root-hosts.md."""

import contextlib
import functools
import hashlib
import json
import platform
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..module_utils import dpkg_status, files
from ..module_utils.commands import run
from ..module_utils.errors import JetforgeError
from . import native_bundle, native_tools
from .native_archive import Archive, Candidate, os_release, revision
from .native_binds import FILES, OWN_USR, Bind, Binder
from .native_compare import Comparison
from .native_tools import GCC_PARTS, Tool
from .sandbox import Sandbox
from .store import Entry, Store

KIND = "tools"


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Supplier:
    """Puts tools in a sandbox: from the store, or else from the root's apt sources by way of the store."""

    def __init__(self, box: Sandbox, store: Store, archive: Callable[[], Archive], runtime: Tool) -> None:
        self.box, self.store, self.archive, self.runtime = box, store, functools.cache(archive), runtime
        self.resolved: dict[str, list[Candidate]] = {}

    def entry_name(self, tool: Tool) -> str:
        release = os_release(self.box.root, "VERSION_CODENAME")
        identity = [release, tool.packages, sorted(tool.programs), native_bundle.EDITS]
        return f"{release}-{tool.name.lower().replace(' ', '-')}-{fingerprint(identity)}"

    def packages(self, tool: Tool) -> list[Candidate]:
        if self.store.offline:
            raise JetforgeError("the store has no x86 build of it, and jetson_offline is set")
        if tool.name not in self.resolved:
            archive = self.archive()
            found = [archive.match(package, version, tool.exact) for package, version in tool.packages.items()]
            # CUDA's compilers need only the runtime, whatever else their packages ask for.
            if not tool.exact:
                found = archive.with_libraries(found, without=self.runtime.packages if tool != self.runtime else ())
            self.resolved[tool.name] = found
        return self.resolved[tool.name]

    def download_together(self, tools: list[Tool]) -> None:
        """apt is slow to start. Whatever fails here fails again in `supply`, for its own tool alone."""
        wanted = []
        for tool in tools:
            if tool.packages and not self.store.manifest_path(KIND, self.entry_name(tool)).exists():
                with contextlib.suppress(JetforgeError):
                    wanted += self.packages(tool)
        if wanted:
            with contextlib.suppress(JetforgeError):
                self.archive().unpack(wanted)

    def fetch(self, tool: Tool, name: str) -> Entry:
        packages, archive = self.packages(tool), self.archive()
        versions = {package.name: package.version for package in packages if package.name in tool.packages}
        bundle = archive.folder / "bundle.tar"
        native_bundle.pack(tool, archive.unpack(packages), bundle)
        return self.store.put(KIND, name, bundle, {"tool": tool.name, "packages": versions})

    def supply(self, tool: Tool) -> Entry:
        if not tool.packages:
            raise JetforgeError("it does not come from a package that has an x86 twin")
        name = self.entry_name(tool)
        with self.store.lock(KIND, name):
            entry = self.store.get(KIND, name) or self.fetch(tool, name)
            # Another build in this root may be running the files that are there.
            run(["tar", "--extract", "--skip-old-files", "--file", entry.path, "--directory", self.box.shared])
        self.store.mark_wanted(KIND, name)
        return entry


def compare(
    comparison: Comparison, binder: Binder, store: Store, entries: list[Entry], binds: dict[str, list[Bind]]
) -> dict[str, str]:
    """Return the rejected tools. The store remembers a comparison that these very files passed."""
    root = binder.box.root
    own = [part for part in binder.own_parts() if Path(part).name in (*GCC_PARTS, "specs")]
    pairs = [bind for tool in binds.values() for bind in tool]
    paths = [*own, *(target for _, target in pairs), *(source for source, _ in pairs if "/scripts/" in source)]
    digests = [files.digest(path) for path in (*map(root.resolve, paths), *sorted(FILES.glob("sample.*")))]
    digests += [entry.manifest["sha256"] for entry in entries]
    name = f"comparison-{fingerprint([digests, comparison.settings])}"
    with store.lock(KIND, name):
        if store.get(KIND, name):
            store.mark_wanted(KIND, name)
            return {}
        rejected = comparison.rejections(binds)
        if not rejected:
            with store.scratch() as scratch:
                (scratch / "passed.txt").write_text("".join(f"{target}\n" for _, target in pairs))
                store.put(KIND, name, scratch / "passed.txt", {"tool": "comparison"})
        return rejected


def prepare(
    box: Sandbox, comparison: Comparison, toolchain: Mapping[str, str], store: Store, archive: Callable[[], Archive]
) -> dict[str, Any]:
    installed = dpkg_status.installed(box.root)
    supplier = Supplier(box, store, archive, native_tools.runtime(installed))
    binder = Binder(box, toolchain)
    if not store.names(KIND) and not store.offline:
        comparison.emulated()
    tools = list(native_tools.wanted(box.root, installed, toolchain))
    supplier.download_together([supplier.runtime, *tools])
    entries = [supplier.supply(supplier.runtime)]
    binds, labels, emulated = {}, {}, {}
    for tool in tools:
        try:
            entry = supplier.supply(tool)
        except JetforgeError as error:
            emulated[tool.name] = str(error)
            continue
        entries.append(entry)
        binds[tool.name] = binder.binds(tool)
        package, ours = next(iter(tool.packages.items()))
        theirs = entry.manifest["packages"][package]
        labels[tool.name] = tool.name if revision(theirs) == revision(ours) else f"{tool.name} ({theirs} for {ours})"
    emulated |= compare(comparison, binder, store, entries, binds)
    taken = [name for name in binds if name not in emulated]
    notes = [f"Emulating {name}: {reason.rstrip('.')}." for name, reason in emulated.items()]
    if taken:
        notes.insert(0, f"Running at native speed, with the same output: {', '.join(labels[name] for name in taken)}.")
    return {"notes": notes, "binds": [OWN_USR, *(bind for name in taken for bind in binds[name])]}


def provide(
    connection: Any,
    facts: Mapping[str, Any],
    toolchain: Mapping[str, str],
    store: Store,
    environment: Mapping[str, str],
) -> dict[str, Any]:
    """Return `notes` for the user, and `binds` for module_utils.native.enter. Trouble only costs speed."""
    if platform.machine() != "x86_64":
        return {"notes": []}
    if connection.transport != "jetforge.jetson.rootfs":
        return {"notes": ["Native tools need the jetforge.jetson.rootfs connection, so this build does without."]}
    box = connection.sandbox()
    settings = {"CC": toolchain["gcc"], "CXX": toolchain["g++"], "NVCC": toolchain.get("nvcc") or ""}
    settings["SM"] = str(facts.get("sm") or "")
    try:
        # The sandbox's keeper clears this folder even if the controller is killed.
        with tempfile.TemporaryDirectory(dir=box.shared) as scratch, ThreadPoolExecutor(1) as pool:
            mirror = connection.get_option("x86_mirror")
            archive = functools.partial(Archive, box.root, Path(scratch), environment, mirror)
            return prepare(box, Comparison(box, settings, pool), toolchain, store, archive)
    except (JetforgeError, OSError) as error:
        return {"notes": [f"Emulating the whole build, which is slow: {str(error).rstrip('.')}."]}
