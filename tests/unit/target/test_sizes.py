import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import sizes
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize("text", ["4G", "4GB", "4 GiB", "4096M", " 4gb\n", "4.0G", "4\u00a0G", "4294967296B"])
def test_spellings(text):
    assert sizes.parse(text) == 4 << 30


@pytest.mark.parametrize("text", [4, "4096", 1.5])
def test_a_bare_number_asks_for_the_unit(text):
    with pytest.raises(JetforgeError, match="no unit"):
        sizes.parse(text)


@pytest.mark.parametrize("text", ["", "G", "-4G", "4,5G", "4X", "4G 2M", "1e3M", None])
def test_nonsense(text):
    with pytest.raises(JetforgeError, match="not a size"):
        sizes.parse(text)


@pytest.mark.parametrize(("size", "text"), [(0, "0 B"), (1536 << 20, "1.5 GiB"), ((1 << 30) - 4096, "1 GiB")])
def test_human(size, text):
    assert sizes.human(size) == text


@given(st.integers(0, 1 << 48))
def test_what_is_shown_can_be_typed(size):
    assert sizes.parse(sizes.human(size)) == pytest.approx(size, rel=0.05)
