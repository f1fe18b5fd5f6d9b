import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import sm
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(30, 130))
def test_spellings(number):
    spellings = [number, number / 10, str(number / 10), f"sm_{number}", f" SM{number} ", f"compute_{number}"]
    assert {sm.parse(spelling) for spelling in spellings} == {number}


@pytest.mark.parametrize("value", [None, True, "", [], 5, 11, 530, "5.30", "nano", [53, None], {"sm": 53}])
def test_nonsense(value):
    with pytest.raises(JetforgeError, match="compute capability"):
        sm.gencode(value)


@pytest.mark.parametrize("value", [[72, "5.3", "sm_72"], "7.2;5.3"])
def test_ptx_is_for_the_highest(value):
    assert sm.gencode(value, ptx=True) == (
        "-gencode arch=compute_72,code=sm_72 -gencode arch=compute_53,code=sm_53 "
        "-gencode arch=compute_72,code=compute_72"
    )
