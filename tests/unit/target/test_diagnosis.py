import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import diagnosis, placeholders
from hypothesis import given
from hypothesis import strategies as st

NOISE = ["gcc -Wfatal-errors -Werror=format -c error.c -o error.o", "a.c:1:1: warning: 'error: x' is odd"]
AFTERMATH = ["", "", "", "make: *** [Makefile:9: a.o] Error 1"]


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("a.c:3:10: fatal error: cudnn.h: No such file or directory", "The header cudnn.h is missing"),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_30'", "cannot compile for that sm"),
        ("c++: internal compiler error: Killed (program cc1plus)", "lack of memory"),
        ("g++: fatal error: Killed signal terminated program cc1plus", "lack of memory"),
        ("as: can't write 8 bytes to a.o: 'No space left on device'", "disk is full"),
        ('a.cu(7): error: identifier "x" is undefined', None),
        ("a.c:(.text+0x8): undefined reference to `b'", None),
        ("CMake Error at CMakeLists.txt:4 (message):", None),
    ],
)
def test_the_first_real_error_and_its_remedy(line, remedy):
    found = diagnosis.first_error([*NOISE, line, *AFTERMATH])
    assert found[0] == line
    advice = diagnosis.remedy("\n".join(found))
    assert remedy in advice if remedy else advice is None


def test_an_unknown_failure_shows_the_end_of_the_log():
    assert diagnosis.first_error(map(str, range(100)))[-1] == "99"


@given(st.text() | st.sampled_from(["${tree}", "$${a}", "\\1"]))
def test_a_users_text_is_never_read_as_a_placeholder(text):
    assert placeholders.expand(["-D${a}", "${b}", "$${a}"], {"a": text, "b": [text]}) == [f"-D{text}", text, "${a}"]
