from pathlib import Path

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import placeholders
from ansible_collections.jetforge.jetson.plugins.plugin_utils import recipes, roles

from scripts import support


def test_the_page_is_current():
    assert support.PAGE.read_text(encoding="utf-8") == support.render(), "Run: make reference"


def test_evidence_is_of_versions_that_the_roles_have():
    for name, versions in support.DATA["evidence"].items():
        assert set(versions) <= set(recipes.Recipe(roles.own(name)).every_variant["versions"])


@pytest.mark.parametrize("release", support.DATA["releases"])
def test_every_framework_is_a_whole_recipe_or_a_refusal_with_its_reason(release):
    names = support.frameworks()
    result = support.planned(names, support.facts_of(release))
    assert set(names) <= {*result.items, *result.refusals}
    for refusal in result.refusals.values():
        assert "cannot be built here. " in str(refusal)
    for item in result.items.values():
        build = item.build
        assert placeholders.names(build["recipe"]) <= {*build["values"], *placeholders.BUILDER_NAMES}
        assert None not in build["values"].values()
        assert item.levels and Path(item.role, "files/probe.py").is_file()
        assert all(source.location.startswith("https://") for source in item.sources.values())
