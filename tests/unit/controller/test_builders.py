import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import proof
from ansible_collections.jetforge.jetson.plugins.plugin_utils import builders, host_plan
from ansible_collections.jetforge.jetson.plugins.plugin_utils.store import Store

GIB = 1 << 30


class Site:
    def __init__(self, shop, store):
        self.shop, self.store = shop, store
        shop.role("app")
        shop.role("top", needs=["app"])

    def survey(self, free=50 * GIB, jobs=None, installed=None, **facts):
        disk = {"path": "/", "device": 1, "free": free}
        return {
            "facts": self.shop.facts | facts, "jobs": jobs or {}, "installed": {"app": installed, "top": None},
            "apt_problems": [], "nvcc_architectures": [53, 62, 72], "cuobjdump": True, "closed_folder": None,
            "disks": dict.fromkeys(["build", "install", "swap"], disk), "swap_needs": 0,
            "in_the_way": {"app": [], "top": []},
        }  # fmt: skip

    def host(self, name, wants="app", named=(), required="auto", **survey):
        survey = self.survey(**survey)
        items = self.shop.plan(wants, survey["facts"]).items
        tasks = {name: host_plan.task_for(item, survey, required) for name, item in items.items()}
        return host_plan.HostPlan(name, survey, self.store, builders=list(named), tasks=tasks)

    def assign(self, *plans, check=False, **outsiders):
        return builders.Assigner(list(plans), outsiders, [*(p.host for p in plans), *outsiders], check).assign()

    def chosen(self, *plans, **more):
        return [order.builder for order in self.assign(*plans, **more).orders.values()]

    def installed(self, level="gpu", damaged=None):
        key = self.host("any").tasks["app"].build["key"]
        return {
            "key": key,
            "damaged": damaged,
            "proof": {"key": key, "probe": proof.probe_digest("print()"), "level": level},
        }


@pytest.fixture
def site(shop, tmp_path):
    return Site(shop, tmp_path / "store")


def test_the_fit_host_with_most_memory_builds_each_key(site):
    hosts = [site.host("small", memory_bytes=2 * GIB), site.host("large"), site.host("xavier", sm=72)]
    hosts += [site.host("bare", memory_bytes=8 * GIB, nvcc=None), site.host("full", memory_bytes=8 * GIB, free=GIB)]
    assert site.chosen(*hosts) == ["large", "xavier"]


def test_equal_hosts_share_out_the_keys(site, shop):
    assert site.chosen(site.host("a", "app,top"), site.host("b", "app,top", memory_bytes=4 * GIB - 4096)) == ["a", "b"]


def test_a_named_builder_needs_the_same_software_but_not_the_same_gpu(site):
    nano = site.host("nano", named=["old", "pc"])
    assert site.chosen(nano, old=site.survey(cuda="10.0"), pc=site.survey(sm=None)) == ["pc"]
    problem = site.assign(nano, old=site.survey(cuda="10.0"), pc={"error": "It is off."}).problems["nano"][0]
    assert "old: Its software differs from the board's: its CUDA is 10.0, not 10.2" in problem
    assert "pc: It is off." in problem


def test_a_claim_holds_until_its_builder_is_gone(site):
    assert site.chosen(site.host("a")) == ["a"]
    better = site.host("b", memory_bytes=8 * GIB)
    assert site.chosen(better, a=site.survey()) == ["a"]
    assert site.chosen(better, a={"error": "It cannot be reached."}) == ["b"]
    assert site.chosen(site.host("a"), b=site.survey()) == ["b"]


def test_new_builders_take_over_only_a_build_that_has_stopped(site):
    name = next(iter(site.assign(site.host("a")).orders))
    assert site.chosen(site.host("a", named=["pc"], jobs={name: "running"}), pc=site.survey()) == ["a"]
    assert site.chosen(site.host("a", named=["pc"], jobs={name: "failed"}), pc=site.survey()) == ["pc"]


def test_check_mode_claims_nothing(site):
    assert site.chosen(site.host("a"), check=True) == ["a"]
    assert not site.store.exists()


def test_a_refused_host_hears_every_cause_and_builds_for_nobody(site):
    refused = site.host("refused", memory_bytes=8 * GIB)
    refused.problems.append("no sudo")
    lonely = site.host("lonely", sm=87)
    lonely.problems.append("no sudo")
    result = site.assign(refused, site.host("fine"), lonely)
    assert [order.builder for order in result.orders.values()] == ["fine"]
    assert result.problems["refused"] == ["no sudo"]
    assert "cannot compile for sm_87" in result.problems["lonely"][1]


def test_disk_is_summed_over_swap_trees_and_packages(site):
    host = site.host("a", free=4 * GIB)
    host.survey["swap_needs"] = 2 * GIB
    assert "2 GiB for the swap, 200 MiB for the install, 2 GiB for the build" in site.assign(host).problems["a"][0]


def test_a_need_is_built_in_an_earlier_wave_unless_its_builder_has_it(site):
    assert [order.wave for order in site.assign(site.host("a", "top")).orders.values()] == [0, 1]
    orders = site.assign(site.host("a", "top", installed=site.installed())).orders
    assert [(order.task.build["name"], order.wave) for order in orders.values()] == [("top", 0)]


def test_a_stored_package_needs_no_compiler_and_a_damaged_one_is_built_again(site, tmp_path):
    bare = site.host("bare", nvcc=None)
    (tmp_path / "a.deb").write_bytes(b"whole")
    entry = Store(site.store).put("artifacts", bare.tasks["app"].build_name, tmp_path / "a.deb", {})
    result = site.assign(bare)
    assert (result.orders, result.problems["bare"]) == ({}, [])
    entry.path.write_bytes(b"whale")
    result = site.assign(bare, site.host("other"))
    assert "damaged" in result.warnings[0]
    assert result.awaited["bare"] == result.awaited["other"] == list(result.orders) != []


def test_offline_a_source_must_be_in_the_store(site):
    host = site.host("a")
    host.offline = True
    assert "jetson_offline is set" in site.assign(host).problems["a"][0]


@pytest.mark.parametrize(
    ("context", "required", "found", "todo"),
    [
        ("board", "auto", {}, "nothing"),
        ("board", "auto", {"level": "cpu"}, "prove"),
        ("board", "CPU", {"level": "cpu"}, "nothing"),
        ("container", "auto", {"level": "cpu"}, "nothing"),
        ("container", "auto", {"level": None}, "prove"),
        ("root", "gpu", {"level": "cpu"}, "nothing"),
        ("board", "auto", {"damaged": "/opt/x"}, "install"),
    ],
)
def test_done_means_installed_intact_and_proved(site, context, required, found, todo):
    assert (
        site.host("a", required=required, context=context, installed=site.installed(**found)).tasks["app"].todo == todo
    )
