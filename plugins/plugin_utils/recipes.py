"""The format of recipe.yml. docs/recipes.md describes it."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils import layout, sizes
from ..module_utils.errors import JetforgeError
from ..module_utils.platforms import LIBRARIES
from . import conditions
from .roles import RECIPE, Role, validated

TEXT = {"type": "str", "required": True}
WORDS = {"type": "list", "elements": "str", "default": []}


def records(**fields: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "list", "elements": "dict", "default": [], "options": fields}


# What a builder is sent, and so what the key holds.
INSTRUCTIONS = {
    "build_packages": WORDS,
    "packages": WORDS,
    "own_files": WORDS,
    "patches": WORDS,
    "substitutions": records(file=TEXT, pattern=TEXT, replacement=TEXT, count={"type": "int", "default": 1}),
    "makefile_vars": records(file=TEXT, variables={"type": "dict", "required": True}),
    "steps": records(
        run={"type": "list", "elements": "str", "required": True},
        environment={"type": "dict", "default": {}},
        expect=WORDS,
        each_python={"type": "bool", "default": False},
        **{"in": {"type": "str", "default": "."}},
    ),
    "install": records(to=TEXT, **{"from": TEXT}),
    "files": records(path=TEXT, content=TEXT),
    "links": records(path=TEXT, target=TEXT),
    "kernels": {"type": "bool", "default": False},
}
SIZES = ("memory", "disk", "installed")
SPEC = {
    "summary": TEXT,
    "versions": {"type": "dict", "required": True},
    "prefer": WORDS,
    "uses": {**WORDS, "choices": list(LIBRARIES)},
    "needs": WORDS,
    "refusals": records(because=TEXT),
    **INSTRUCTIONS,
    "python": {
        "type": "dict",
        "options": {
            **dict.fromkeys(("modules", "provides", "requires"), WORDS),
            "several": {"type": "bool", "default": False},
        },
    },
    "pins": WORDS,
    "cost": {
        "type": "dict",
        "required": True,
        "options": {
            **dict.fromkeys(SIZES, TEXT),
            "compiles": {"type": "int", "required": True},
            "core_minutes": {"type": "float", "required": True},
        },
    },
    "proof": {**WORDS, "choices": list(layout.LEVELS[1:])},
}


class Recipe:
    def __init__(self, role: Role) -> None:
        self.role = role
        self.path = role.folder / RECIPE
        self.text = role.read(RECIPE)

    def variant(self, known: Mapping[str, Any]) -> dict[str, Any]:
        """The recipe for one host, with every field filled in."""
        return self._selected(lambda condition: conditions.holds(condition, known))

    def default_version(self, facts: Mapping[str, Any]) -> str:
        versions = self.every_variant["versions"]
        preferred = conditions.select(self.text.get("prefer", []), lambda condition: conditions.holds(condition, facts))
        return str(next(iter([*preferred, *versions]), ""))

    @functools.cached_property
    def every_variant(self) -> dict[str, Any]:
        """All that any host might get, to know what to look for before the host is known."""
        return self._selected(lambda _: True)

    def _selected(self, keeps: Callable[[Any], bool]) -> dict[str, Any]:
        try:
            selected = conditions.select(self.text, keeps)
            if isinstance(costs := selected.get("cost"), list):  # later ones amend the first
                selected["cost"] = {name: value for cost in costs for name, value in cost.items()}
            chosen = validated(SPEC, selected, "a field is wrong")
            chosen["cost"].update({name: sizes.parse(chosen["cost"][name]) for name in SIZES})
            for version, sources in chosen["versions"].items():
                if not isinstance(version, str):
                    raise JetforgeError(f"the version {version} needs quotes")
                if not isinstance(sources, list) or not all(isinstance(s, dict) and "name" in s for s in sources):
                    raise JetforgeError(f"the version {version} must list its sources, each with a name")
            if chosen["kernels"] and "cuda" not in chosen["uses"]:
                raise JetforgeError("it has kernels, so `uses` must list cuda")
        except JetforgeError as error:
            raise JetforgeError(f"{self.path}: {error}") from error
        return chosen

    def file(self, name: str) -> bytes:
        try:
            return (self.role.folder / "files" / name).read_bytes()
        except OSError as error:
            raise JetforgeError(f"{self.role.name} needs {error.filename}: {error.strerror}.") from error


def paths(variant: Mapping[str, Any], name: str) -> list[str]:
    """The files that a package puts outside its own prefix."""
    every = (item["path"].replace("${name}", name) for item in variant["files"] + variant["links"])
    return [path for path in every if "${" not in path]
