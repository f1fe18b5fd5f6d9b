"""`${name}` in a recipe. Values go in once, on the builder, so that a user's text is never read as a placeholder."""

import re
from typing import Any, Mapping, Set

# `$${name}` stands for `${name}` itself.
PLACEHOLDER = re.compile(r"\$(\$?)\{(\w+)\}")
BUILDER_NAMES = frozenset({"cuda_home", "jobs", "stage", "tree"})


def names(template: Any) -> Set[str]:
    if isinstance(template, str):
        return {name for escaped, name in PLACEHOLDER.findall(template) if not escaped}
    if isinstance(template, dict):
        return names([*template, *template.values()])
    return {name for item in template for name in names(item)} if isinstance(template, list) else set()


def expand(template: Any, values: Mapping[str, Any]) -> Any:
    """A list that stands alone in a list is spliced in; within text its items are joined by spaces."""

    def text(match: "re.Match[str]") -> str:
        if match.group(1):
            return match.group(0)[1:]
        value = values[match.group(2)]
        return " ".join(map(str, value)) if isinstance(value, list) else str(value)

    if isinstance(template, str):
        return PLACEHOLDER.sub(text, template)
    if isinstance(template, dict):
        return {expand(key, values): expand(value, values) for key, value in template.items()}
    if not isinstance(template, list):
        return template
    items = []
    for item in template:
        alone = PLACEHOLDER.fullmatch(item) if isinstance(item, str) else None
        if alone and not alone.group(1) and isinstance(values[alone.group(2)], list):
            items += [str(value) for value in values[alone.group(2)]]
        else:
            items.append(expand(item, values))
    return items
