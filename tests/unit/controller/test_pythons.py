"""Planning for the Python environments, and for OpenCV, which has bindings in several."""

import pytest
import yaml
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.plugin_utils import plan, pythons, wishes
from ansible_collections.jetforge.jetson.plugins.plugin_utils.variables import Variables

NANO = {"arch": "arm64", "os": "ubuntu", "os_version": "18.04", "l4t": "32.7.1", "soc": "t210", "sm": 53}
NANO |= {"cuda": "10.2", "cudnn": "8.2.1", "tensorrt": "8.2.1", "opencv": "4.1.1", "python": "3.6"}
THOR = NANO | {"os_version": "24.04", "sm": 110, "cuda": "13.0", "cudnn": "9.12.0", "python": "3.12"}
COST = {"memory": "1M", "disk": "1M", "installed": "1M", "compiles": 1, "core_minutes": 1}
SOURCES = {name: {"path": f"/{name}.tgz", "sha256": "0" * 64} for name in ("opencv", "contrib")}


def wished(*names, tags=("all",), **settings):
    loader = DataLoader()
    variables = Variables(Templar(loader), loader, {"jetson_frameworks": list(names), **settings})
    return wishes.read(variables, list(names), True, wishes.Tags(tags), [])


def planned(*names, facts=NANO, **settings):
    asked = wished(*names, **settings)
    assert asked.problems == []
    return plan.plan(facts, asked, lambda source: source)


def keys(*names, **settings):
    return {name: item.build["key"] for name, item in planned(*names, **settings).items.items()}


@pytest.fixture
def role(tmp_path):
    def make(**fields):
        (tmp_path / "mine").mkdir()
        recipe = {"summary": "Mine", "versions": {"1": []}, "cost": COST, **fields}
        (tmp_path / "mine/recipe.yml").write_text(yaml.safe_dump(recipe))
        return str(tmp_path / "mine")

    return make


@pytest.mark.parametrize("given", ["3.9", 3.9, " Python3.9 ", ["3.9"]])
def test_a_series_is_read_as_people_write_it(given):
    assert pythons.parse(given, "jetson_python") == ["python3.9"]


@pytest.mark.parametrize(("given", "text"), [(3.10, "YAML reads 3.10"), ("2.7", "from 3.6 on"), ("3.9.2", "a series")])
def test_a_wrong_series_is_explained(given, text):
    assert text in wished("opencv_cuda", jetson_python=given).problems[0]


def test_the_systems_series_is_never_built():
    assert keys("opencv_cuda", jetson_python="3.6") == keys("opencv_cuda")
    assert list(keys("opencv_cuda")) == ["python3", "opencv_cuda"]


def test_an_unknown_series_needs_its_source():
    assert "python_sources" in str(planned("python", jetson_python="3.30").refusals["python3.30"])


def test_a_nano_gets_a_numpy_and_a_pip_that_work_there():
    assert planned("python").items["python3"].pins == ["numpy==1.19.4", "protobuf==3.19.6", "pip==21.3.1"]
    assert "illegal instruction" in str(planned("python", python_numpy="1.19.5").refusals["python3"])


def test_opencv_is_configured_and_built_for_one_interpreter_after_the_other():
    items = planned("opencv_cuda", jetson_python="3.9").items
    assert list(items) == ["python3", "python3.9", "opencv_cuda"]
    programs = [step["run"][0] for step in items["opencv_cuda"].build["recipe"]["steps"]]
    assert programs == ["cmake", "make", "/usr/bin/python3.6", "cmake", "make", "/opt/jetforge/python3.9/bin/python3.9"]
    assert items["python3.9"].paths == ["/usr/local/bin/python3.9"]


def test_a_roles_own_interpreter_comes_first_and_opencv_serves_it():
    assert list(keys("opencv_cuda", jetson_python="3.9", opencv_cuda_python="3.8")) == ["python3.8", "opencv_cuda"]
    assert list(keys("opencv_cuda", caffe_python="3.8")) == ["python3", "python3.8", "opencv_cuda"]


def test_another_framework_changes_no_key_but_another_numpy_does(role):
    alone = keys("opencv_cuda")
    assert alone.items() <= keys("opencv_cuda", role(python={"requires": ["six"]})).items()
    assert keys("opencv_cuda", python_numpy="1.19.3")["opencv_cuda"] != alone["opencv_cuda"]


def test_a_requirement_against_the_pins_is_refused(role):
    mine = role(python={"requires": ["NumPy<1.24"]})
    assert not planned(mine).refusals
    assert "has numpy 1.26.4. Set python_numpy" in str(planned(mine, facts=THOR).refusals["mine"])


def test_a_recipe_for_one_interpreter_refuses_two(role):
    assert "mine_python" in wished(role(python={"provides": ["mine"]}), jetson_python=["3.8", "3.9"]).problems[0]


@pytest.mark.parametrize(
    ("users", "in_plan", "gone", "unused"),
    [
        (["caffe"], [], ["caffe"], True),
        (["caffe"], ["python3.9", "caffe"], [], True),
        (["caffe", "opencv-cuda"], [], ["caffe"], False),
        (["caffe"], ["python3"], ["caffe"], False),
        ([], [], ["caffe"], False),
    ],
)
def test_an_environment_goes_with_its_last_user(users, in_plan, gone, unused):
    installed = {"python3": {"needed_by": [f"jetforge-{name}" for name in users]}, "python3.9": None}
    assert pythons.unused(installed, installed, in_plan, gone) == ["python3"] * unused


def test_a_user_of_opencv_follows_ours_whatever_the_tags(role):
    mine = role(uses=["opencv"])
    stock, ours = (planned(*names).items["mine"].build for names in ([mine], [mine, "opencv_cuda"]))
    assert (stock["platform"]["opencv"], stock["needs"]) == ("4.1.1", {})
    assert list(ours["needs"]) == ["opencv_cuda"]
    assert keys(mine, "opencv_cuda", tags=["mine"])["mine"] == ours["key"]
    assert keys(mine, "opencv_cuda", opencv_cuda_modules=["dnn"])["mine"] != ours["key"]
    assert keys(mine, "opencv_cuda", opencv_cuda_state="absent")["mine"] == stock["key"]


@pytest.mark.parametrize(("facts", "version", "sm"), [(NANO, "4.12.0", "5.3"), (THOR, "4.14.0", "11.0")])
def test_opencv_suits_the_boards_cuda(facts, version, sm):
    build = planned("opencv_cuda", facts=facts).items["opencv_cuda"].build
    assert (build["version"], build["values"]["sm_dotted"]) == (version, sm)


@pytest.mark.parametrize(
    ("cuda", "version", "instead"),
    [("10.2", "4.10.0", "4.12.0"), ("12.6", "4.8.0", "4.12.0"), ("13.0", "4.12.0", "4.14.0")],
)
def test_an_opencv_that_cannot_compile_is_refused(cuda, version, instead):
    result = planned(
        "opencv_cuda", facts=NANO | {"cuda": cuda}, opencv_cuda_version=version, opencv_cuda_sources=SOURCES
    )
    with pytest.raises(JetforgeError, match=f"CUDA {cuda}.* Choose {instead}"):
        raise result.refusals["opencv_cuda"]


def test_a_bare_4_10_is_explained():
    assert "YAML reads 4.10" in wished("opencv_cuda", opencv_cuda_version=yaml.safe_load("4.10")).problems[0]
