import pytest
import yaml

from scripts import reference

ROLES = sorted(path.parent.parent for path in reference.PROJECT.glob("roles/*/tasks/main.yml"))


def test_the_pages_are_current():
    written = {path.name: path.read_text(encoding="utf-8") for path in reference.FOLDER.glob("*.md")}
    assert written == reference.render(), "Run: .venv/bin/python -m scripts.reference"


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.name)
def test_defaults_agree_with_the_argument_specs(role):
    path = role / "defaults/main.yml"
    defaults = (path.exists() and yaml.safe_load(path.read_bytes())) or {}
    options = [item for spec in reference.entry_points(role).values() for item in spec.get("options", {}).items()]
    optional = [(name, option.get("default")) for name, option in options if not option.get("required")]
    assert {name for name, _ in optional} == set(defaults)
    assert optional == [(name, defaults[name]) for name, _ in optional]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("O(state=present) or\n  V(4 GiB)", "`state=present` or `4 GiB`"),
        (r"V($(X\)) in <root>/*", r"`$(X)` in \<root>/\*"),
        ("L(the guide, guide.md), B(not) `a*` GPU(s)", "[the guide](guide.md), **not** `a*` GPU(s)"),
    ],
)
def test_markup(markup, expected):
    assert reference.markdown(markup) == expected
