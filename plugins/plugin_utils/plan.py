"""Facts and wishes in; builds in order, or every reason why not, out. Nothing here reaches a host."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..module_utils import layout, placeholders, sm
from ..module_utils.errors import JetforgeError
from ..module_utils.platforms import LIBRARIES
from . import pythons, recipes, roles, sources
from .sources import Source
from .wishes import OWN_OPENCV, Wish, Wishes

# Raise this when the pipeline would make a different package from the same recipe.
KEY_FORMAT = 1
KEYED = ("name", "version", "platform", "values", "needs", "sources", "files", "recipe")
FACTS = ("arch", "os", "os_version", "l4t", "soc", "sm", *LIBRARIES)
JETPACK_PARTS = ("cuda", "cudnn", "tensorrt")


class MissingLibraryError(JetforgeError):
    """The jetpack role may yet install it."""


@dataclass
class Item:
    """`build` goes to the builder, and holds no secret."""

    build: dict[str, Any]
    role: str
    sources: dict[str, Source]
    paths: list[str]
    levels: list[str]
    pins: list[str] = field(default_factory=list)

    def origins(self) -> list[dict[str, Any]]:
        return [{"name": name, "origin": source.label, "pin": source.pin} for name, source in self.sources.items()]


@dataclass
class Plan:
    items: dict[str, Item] = field(default_factory=dict)
    removals: list[str] = field(default_factory=list)
    refusals: dict[str, JetforgeError] = field(default_factory=dict)


def key_of(build: Mapping[str, Any]) -> str:
    keyed = [KEY_FORMAT, {name: build[name] for name in KEYED}]
    return hashlib.sha256(json.dumps(keyed, sort_keys=True).encode()).hexdigest()


def sources_of(wish: Wish, version: str, table: Mapping[str, list[dict[str, Any]]]) -> dict[str, Source]:
    listed = table.get(version, next(iter(table.values()), []))
    defaults = {item["name"]: sources.parse({k: v for k, v in item.items() if k != "name"}) for item in listed}
    variable, given = f"{wish.name}_sources", wish.options["sources"] or {}
    if wish.name == pythons.ROLE and not defaults:  # the system's interpreter, beside one that is built
        return {}
    if len(defaults) == 1 and (not isinstance(given, dict) or {"git", "url", "path"} & set(given)):
        given = dict.fromkeys(defaults, given)
    if not isinstance(given, dict) or set(given) - set(defaults):
        raise JetforgeError(f"{variable} takes a mapping with these names: {', '.join(defaults)}.")
    if version not in table:
        if set(given) != set(defaults):
            raise JetforgeError(
                f"{wish.name} {version} is not a known version. Choose from {', '.join(table)}, "
                f"or give its {' and '.join(defaults)} in {variable}."
            )
        defaults = {name: Source("url", "", into=source.into, file=source.file) for name, source in defaults.items()}
    try:
        return {name: sources.parse(given[name], ours) if name in given else ours for name, ours in defaults.items()}
    except JetforgeError as error:
        raise JetforgeError(f"{variable}: {error}.") from error


def platform_of(name: str, variant: Mapping[str, Any], facts: Mapping[str, Any]) -> dict[str, Any]:
    if missing := [library for library in variant["uses"] if not facts[library]]:
        parts = [library for library in missing if library in JETPACK_PARTS]
        raise MissingLibraryError(
            f"{name} needs {' and '.join(LIBRARIES[library] for library in missing)}, which this host lacks. "
            + (f"Set jetpack_components: [{', '.join(parts)}] to install that first." if parts else "Install it first.")
        )
    names = ["arch", "os", "os_version", *variant["uses"], *(["sm"] if "cuda" in variant["uses"] else [])]
    return {name: facts[name] for name in names}


class Planner:
    def __init__(self, facts: Mapping[str, Any], wishes: Wishes, pin: Callable[[Source], Source]) -> None:
        self.facts = facts
        self.wishes = wishes
        self.pin = pin
        self.plan = Plan()

    def add(self, name: str, chain: tuple[str, ...] = ()) -> None:
        if name in self.plan.items or name in self.plan.refusals:
            return
        try:
            self.plan.items[name] = self.item(self.wishes.known[name], (*chain, name))
        except JetforgeError as error:
            self.plan.refusals[name] = error

    def key_of_need(self, need: str, chain: tuple[str, ...]) -> str:
        if need in chain:
            raise JetforgeError(f"These recipes need each other: {', '.join(chain)}.")
        if self.wishes.known[need].absent:
            state = f"{self.wishes.known[need].name}_state"
            raise JetforgeError(f"{chain[-1]} needs {need}, but {state} is absent. Remove both, or neither.")
        self.add(need, chain)
        if need in self.plan.refusals:
            raise type(self.plan.refusals[need])(f"{chain[-1]} needs {need}, which is refused.")
        return str(self.plan.items[need].build["key"])

    def version_of(self, name: str) -> str:
        wish = self.wishes.known[name]
        if name not in self.wishes.environments:
            return str(wish.options["version"] or wish.recipe.default_version(self.facts)).strip()
        if name == pythons.SYSTEM:
            return "system"
        series = name.removeprefix("python")
        versions = [str(wish.options["version"] or "").strip(), *wish.recipe.every_variant["versions"]]
        return next((version for version in versions if version.startswith(f"{series}.")), series)

    def known_to(self, name: str, environments: list[str]) -> dict[str, Any]:
        """All that a recipe's conditions and placeholders can ask for."""
        # An option named after a library, such as darknet_cudnn, must not hide the library's version.
        options = {
            f"with_{key}" if key in FACTS else key: value for key, value in self.wishes.known[name].options.items()
        }
        del options["sources"], options["state"]
        selected = {other: self.wishes.selects(other) for other in [OWN_OPENCV, *self.wishes.known]}
        known = {**selected, **options, **{fact: self.facts[fact] for fact in FACTS}, "version": self.version_of(name)}
        known |= {"name": name, "prefix": str(layout.PREFIXES / name), "gencode": sm.gencode(self.facts["sm"])}
        known |= {"opencv_prefix": "/usr", "sm_dotted": f"{self.facts['sm'] / 10:.1f}"}
        if selected[OWN_OPENCV] and name != OWN_OPENCV:
            known["opencv"] = self.version_of(OWN_OPENCV)
            known["opencv_prefix"] = str(layout.PREFIXES / OWN_OPENCV)
        for first in [name] if name in self.wishes.environments else environments[:1]:
            known["python"] = pythons.series_of(first, self.facts["python"])
            known["system_python"] = first == pythons.SYSTEM
        return known

    def item(self, wish: Wish, chain: tuple[str, ...]) -> Item:
        recipe, name, system = wish.recipe, chain[-1], self.facts["python"]
        environments = [] if name in self.wishes.environments else pythons.settled(wish.pythons, system)
        known = self.known_to(name, environments)
        version, variant = known["version"], recipe.variant(known)
        if environments:
            variant = pythons.adapt(variant, name, environments, system)
        if known[OWN_OPENCV] and "opencv" in variant["uses"]:
            variant["uses"] = [library for library in variant["uses"] if library != "opencv"]
            variant["needs"] = [*variant["needs"], OWN_OPENCV]
        platform = platform_of(name, variant, self.facts)
        if unknown := placeholders.names(variant) - {*known, "pins"} - placeholders.BUILDER_NAMES:
            raise JetforgeError(f"{recipe.path} uses ${{{min(unknown)}}}, which is not defined.")
        known["pins"] = placeholders.expand(variant["pins"], known)
        if reasons := [placeholders.expand(refusal["because"], known) for refusal in variant["refusals"]]:
            raise JetforgeError(f"{name} {version} cannot be built here. {' '.join(reasons)}")
        needs = [roles.canonical(need).rpartition(".")[2] for need in variant["needs"]] + environments
        instructions = {field: variant[field] for field in recipes.INSTRUCTIONS}
        pinned = {key: self.pin(source) for key, source in sources_of(wish, version, variant["versions"]).items()}
        role_files = variant["own_files"] + variant["patches"]
        build = {
            "name": name,
            "version": version,
            "summary": variant["summary"],
            "platform": platform,
            "values": {key: known[key] for key in sorted(placeholders.names(instructions) & set(known))},
            "needs": {need: self.key_of_need(need, chain) for need in needs},
            "sources": [{"name": key, "into": source.into, "pin": source.pin} for key, source in pinned.items()],
            "files": {file: hashlib.sha256(recipe.file(file)).hexdigest() for file in role_files},
            "recipe": instructions,
            "cost": variant["cost"],
        }
        for environment in environments:
            requires = placeholders.expand(variant["python"]["requires"], known)
            if reasons := pythons.conflicts(requires, self.plan.items[environment].pins):
                raise JetforgeError(f"{name} {version} cannot be built for {environment}. {' '.join(reasons)}")
        levels = [level for level in layout.LEVELS if level in variant["proof"]]
        paths = recipes.paths(variant, name)
        return Item({**build, "key": key_of(build)}, str(recipe.role.folder), pinned, paths, levels, known["pins"])


def plan(facts: Mapping[str, Any], wishes: Wishes, pin: Callable[[Source], Source]) -> Plan:
    """`pin` gives a source its hash. Each item follows those that it is built against."""
    planner = Planner(facts, wishes, pin)
    for name in wishes.chosen:
        wish, is_python = wishes.known[name], name == pythons.ROLE
        if wish.absent:
            planner.plan.removals += wishes.environments if is_python else [name]
        else:
            for each in pythons.settled(wish.pythons, facts["python"]) if is_python else [name]:
                planner.add(each)
    return planner.plan
