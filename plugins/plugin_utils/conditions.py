"""`when` in a recipe. In any list, an item with a `when` that does not hold is dropped; its `then` is spliced in."""

from collections.abc import Callable, Mapping
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from ..module_utils.errors import JetforgeError

COMPARISONS = ("<", ">", "=", "!", "~")


def matches(value: Any, wanted: Any) -> bool:
    """True and false ask whether there is a value, `>=8,<10` compares versions, and a list offers choices."""
    if isinstance(wanted, bool):
        return bool(value) == wanted
    if isinstance(wanted, list):
        return any(matches(value, choice) for choice in wanted)
    if not str(wanted).startswith(COMPARISONS):
        return str(wanted) in map(str, value if isinstance(value, list) else [value])
    try:
        return value is not None and SpecifierSet(wanted).contains(Version(str(value)), prereleases=True)
    except (InvalidSpecifier, InvalidVersion) as error:
        raise JetforgeError(f"'{value}' cannot be compared with '{wanted}'") from error


def holds(condition: Any, known: Mapping[str, Any]) -> bool:
    """All that a mapping says, or any of a list of mappings."""
    if isinstance(condition, list):
        return any(holds(choice, known) for choice in condition)
    if not isinstance(condition, dict):
        raise JetforgeError(f"`when` takes a mapping, such as {{cuda: '>=11'}}, not '{condition}'")
    if unknown := set(condition) - set(known):
        raise JetforgeError(f"`when` knows no {', '.join(sorted(unknown))}")
    return all(matches(known[name], wanted) for name, wanted in condition.items())


def select(node: Any, keeps: Callable[[Any], bool]) -> Any:
    if isinstance(node, dict):
        return {name: select(value, keeps) for name, value in node.items()}
    if not isinstance(node, list):
        return node
    items = []
    for item in node:
        if not (isinstance(item, dict) and "when" in item):
            items.append(select(item, keeps))
        elif keeps(item["when"]):
            rest = item.get("then", {name: value for name, value in item.items() if name != "when"})
            items += select(rest if isinstance(rest, list) else [rest], keeps)
    return items
