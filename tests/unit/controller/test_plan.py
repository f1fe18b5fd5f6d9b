import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.plugin_utils import board, wishes
from ansible_collections.jetforge.jetson.plugins.plugin_utils.action import python_remedy


def key(shop, name="app", facts=None, **given):
    return shop.plan(name, facts, **given).items[name].build["key"]


def refusal(shop, name="app", facts=None, **given):
    return str(shop.plan(name, facts, **given).refusals[name])


@pytest.mark.parametrize("facts", [{"sm": 72}, {"cuda": "11.4"}, {"os_version": "20.04"}, {"arch": "amd64"}])
def test_the_key_follows_the_platform(shop, facts):
    shop.role("app")
    assert key(shop, facts=facts) != key(shop)


@pytest.mark.parametrize(
    "facts", [{"nvcc": None}, {"context": "root"}, {"cores": 64}, {"l4t": "32.7.6"}, {"cudnn": "8.2.1"}, {"soc": None}]
)
def test_the_key_ignores_what_the_package_does_not_depend_on(shop, facts):
    shop.role("app")
    assert key(shop, facts=facts) == key(shop)


def test_the_key_follows_patches_used_options_sources_and_needs_but_not_probes_or_mirrors(shop):
    shop.role("base", {"base_flag": "a"}, steps=[{"run": ["make", "${flag}"]}])
    files = shop.role("app", {"app_unused": 1}, needs=["base"], patches=["x.patch"]) / "files"
    (files / "x.patch").write_text("one")
    first = key(shop)
    (files / "probe.py").write_text("other")
    assert key(shop, app_unused=2, app_sources={"url": "https://mirror.invalid/a", "sha256": "a" * 64}) == first
    others = {key(shop, base_flag="b"), key(shop, app_sources="/other.tgz")}
    (files / "x.patch").write_text("two")
    assert len({first, key(shop), *others}) == 4


def test_a_mirrors_password_reaches_no_builder_or_manifest(shop):
    shop.role("app")
    item = shop.plan("app", app_sources="https://me:hunter2@mirror.invalid/a.tgz?token=hunter2").items["app"]
    assert "hunter2" not in repr([item.build, item.origins()])


def test_variants_go_by_version_not_by_text(shop):
    packages = ["always", {"when": {"cuda": ">=10.2,<11"}, "then": ["old"]}, {"when": {"cudnn": True}, "then": "dnn"}]
    shop.role("app", packages=packages)
    for facts, expected in [({}, ["old"]), ({"cuda": "9.0"}, []), ({"cuda": "12.6", "cudnn": "9.3.0"}, ["dnn"])]:
        assert shop.plan("app", facts).items["app"].build["recipe"]["packages"] == ["always", *expected]


def test_needs_come_first_even_when_tags_leave_them_out(shop):
    shop.role("base")
    shop.role("app", needs=["base"])
    assert list(shop.plan("app, base", tags=wishes.Tags(["app"], ["base"])).items) == ["base", "app"]


def test_refusals_give_their_reason(shop):
    shop.role("app", refusals=[{"when": {"cuda": "<11"}, "because": "CUDA ${cuda} lacks C++17."}])
    shop.role("top", needs=["app"])
    shop.role("loop", needs=["loop"])
    shop.role("typo", steps=[{"run": ["${gencod}"]}])
    assert "CUDA 10.2 lacks C++17" in refusal(shop)
    assert "jetpack_components: [cuda]" in refusal(shop, facts={"cuda": None})
    assert "needs app, which is refused" in refusal(shop, "top")
    assert "app_state is absent" in refusal(shop, "top", app_state="absent")
    assert "need each other" in refusal(shop, "loop")
    assert "${gencod}" in refusal(shop, "typo")


def test_a_version_outside_the_table_needs_its_sources(shop):
    shop.role("app")
    assert "Choose from 1.10, or give its main in app_sources" in refusal(shop, app_version="2")
    assert shop.plan("app", app_version=2, app_sources="/a.tgz").items["app"].build["version"] == "2"


def test_a_bare_version_is_refused_since_yaml_drops_its_zero(shop):
    shop.role("app")
    assert "Quote it" in shop.wishes("app", app_version=1.10).problems[0]


@pytest.mark.parametrize(
    "typed",
    ["my_app,darknet", "My-App, DARKNET\r", "my-app darknet", "[my_app, 'darknet']", ["my_app", "darknet", None]],
)
def test_frameworks_as_people_type_them(shop, typed):
    shop.role("my_app")
    assert shop.wishes(typed).chosen == ["my_app", "darknet"]


def test_defaults_see_the_inventory(shop):
    shop.role("app", {"app_flag": "{{ site }}-x"}, steps=[{"run": ["${flag}"]}])
    assert shop.plan("app", site="lab").items["app"].build["values"] == {"flag": "lab-x"}
    assert "'site' is undefined" in shop.wishes("app").problems[0]


def test_settings_speak_for_the_whole_host(shop):
    assert shop.wishes([]).swap is None
    assert shop.wishes([], swap_size="6G").swap["swap_size"] == "6G"
    assert shop.wishes([], tags=wishes.Tags(["darknet"]), swap_size="6G").swap is None
    assert shop.plan([], darknet_state="Absent").removals == ["darknet"]


def test_unknown_tags_are_mistakes_unless_another_play_may_own_them():
    assert wishes.Tags(["users"], ["notest"]).mistakes([]) == []
    assert "Did you mean darknet" in wishes.Tags(["all"], ["darknt"]).mistakes([])[0]
    assert "no tag called 'users'" in wishes.Tags(["users"], strict=True).mistakes([])[0]


@pytest.mark.parametrize(
    ("facts", "given", "sm"),
    [
        ({}, {"jetson_soc": "t194"}, 53),
        ({"soc": None}, {"jetson_soc": "Tegra194"}, 72),
        ({}, {"jetson_sm": 8.7}, 87),
        ({"l4t": None, "soc": None}, {"jetson_sm": "sm_90"}, 90),
        ({"l4t": "40.1.0", "soc": "t264", "cuda": "14.0"}, {}, 110),
    ],
)
def test_the_sm_is_settled(shop, facts, given, sm):
    assert board.settle(shop.facts | facts, shop.variables(**given).settings())["sm"] == sm


@pytest.mark.parametrize(
    ("facts", "given", "cause"),
    [
        ({"l4t": None, "soc": None}, {}, "no Jetson"),
        ({"soc": None}, {}, "Set jetson_soc"),
        ({"soc": "t999"}, {}, "t999 is unknown"),
        ({}, {"jetson_soc": "t21"}, "no known SoC"),
        ({"l4t": "32.3.1", "jetpack": "4.3"}, {}, "Flash JetPack 4.4"),
    ],
)
def test_a_host_is_refused_with_its_cause(shop, facts, given, cause):
    with pytest.raises(JetforgeError, match=cause):
        board.settle(shop.facts | facts, shop.variables(**given).settings())


@pytest.mark.parametrize(
    ("python", "core", "remedy"),
    [("3.6", "2.16.20", ""), ("3.6", "2.17.1", "2.16"), ("3.8", "2.19.0", ""), ("3.8", "2.22.1", "2.16"),
     ("3.10", "2.22.1", ""), ("3.5", "2.16.20", "Flash")],
)  # fmt: skip
def test_an_ansible_that_is_too_new_is_named(python, core, remedy):
    found = python_remedy(python, core)
    assert remedy in found if remedy else found is None
