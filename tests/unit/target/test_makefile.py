import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.module_utils.makefile import assign
from hypothesis import given, settings
from hypothesis import strategies as st


def make_prints(content):
    """What real make prints while it reads the file, and then for X at its end."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Makefile").write_bytes(content)
        Path(folder, "probe.mk").write_bytes(b"$(info end=[$(X)])\nprobe: ; @:\n")
        command = ["make", "-s", "-f", "Makefile", "-f", "probe.mk", "probe"]
        output = subprocess.check_output(command, cwd=folder, env={"PATH": os.environ["PATH"], "X": "environment"})
    return output.decode("utf-8").split("\n")[:-1]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("X=0\n", "X=1\n"),
        ("X = 0", "X = 1"),
        ("X =\n", "X = 1\n"),
        ("  export override X\t:= 0\r\n", "  export override X\t:= 1\r\n"),
        ("X ?= 0\nX ?= 2\n", "X = 1\nX ?= 2\n"),
        ("X != date\n", "X = 1\n"),
        ("X = a \\\n  b \\\r\n  c\nY = 2\n", "X = 1\nY = 2\n"),
        ("X = a\\\\\nY = 2\n", "X = 1\nY = 2\n"),
        ("X = \\\n  1\n", "X = \\\n  1\n"),
        ("X = 1 # why\n", "X = 1# why\n"),
        ("X = a\\#b # why\n", "X = 1# why\n"),
        ("X = 0\nX += 2\nX := $(X) 3\nX = 4\n", "X = 1\nX += 2\nX := $(X) 3\nX = 1\n"),
        ("Y = 2\n# X := 0\n#X := 2\n", "Y = 2\nX := 1\n#X := 2\n"),
        ("# X := a \\\n\t\t# b\nY = 2\n", "X := 1\nY = 2\n"),
        ("# X=1 to use the GPU\nX=0\n", "# X=1 to use the GPU\nX=1\n"),
        ("# X=0\nY := $(X)\nX=0\n", "X=1\nY := $(X)\nX=1\n"),
        ("# X=0\ninclude y.mk\nX=0\n", "X=1\ninclude y.mk\nX=1\n"),
        ("Y = $(X)\n# X=0\nZ := $(Y)\nX=0\n", "Y = $(X)\nX=1\nZ := $(Y)\nX=1\n"),
        ("X=0\n# X=2\n", "X=1\n# X=2\n"),
        ("define X\na\nendef\nY = 2\n", "X = 1\nY = 2\n"),
        ("\tX = 0\n", "\tX = 1\n"),
        ("a:\n\ttrue\nY = 2\n\tX = 0\n", "a:\n\ttrue\nY = 2\n\tX = 1\n"),
        ("a:\n\ttrue\n# X = 0\nb:\n\ttrue\n", "a:\n\ttrue\nX = 1\nb:\n\ttrue\n"),
        ("a:\n\ttrue\n# X = 0\n\ttrue\n", "X = 1\na:\n\ttrue\n# X = 0\n\ttrue\n"),
        (".RECIPEPREFIX = >\na:\n>true\n\tX = 0\n", ".RECIPEPREFIX = >\na:\n>true\n\tX = 1\n"),
        ("ifdef Y\r\nX = 0\r\nendif\r\n", "X = 1\r\nifdef Y\r\nX = 0\r\nendif\r\n"),
        ("#!/usr/bin/make -f\nY = 2\n", "#!/usr/bin/make -f\nX = 1\nY = 2\n"),
        ("\ufeffX=0\n", "\ufeffX=1\n"),
        ("", "X = 1\n"),
    ],
)
def test_edits_exactly(before, after):
    assert assign(before.encode("utf-8"), {"X": "1"}) == after.encode("utf-8")
    assert assign(after.encode("utf-8"), {"X": "1"}) == after.encode("utf-8")


BYSTANDERS = [
    "XY = 0",
    "YX := 0",
    "x = 0",
    "export X",
    "# set X=0 by hand",
    "# caf\xe9 \\\nX = swallowed by the comment",
    "Y = a \\\nX = part of Y",
    "ifeq (a,b)\nX = 0\n  ifdef Y\n  X := 0\n  endif\n# X = 0\nelse ifeq (c,d)\nX = 0\nendif",
    "define Y\nX = 0\ndefine Z\nendef\nendif\nX = 0\nendef",
    "t::\n\tX=0 true\n\n# X = 0\nifdef Y\n\tX=0\nendif\n\ttrue \\\nX=0\nY = 0",
    "u: X = 0",
    "",
]
setters = st.builds(
    "{}X{}{}{}{}".format,
    st.sampled_from(["", "  ", "export ", "override ", "export override ", "# ", "#"]),
    st.sampled_from(["", " ", "\t", " \\\n "]),
    st.sampled_from(["=", ":=", "::=", "?="]),
    st.sampled_from(["", "0", " 0 ", " a \\\n\tb", " \\\n a", " a\\#b", " a\\\\"]),
    st.sampled_from(["", " # note", "# note \\\n more"]),
)
values = st.text(st.sampled_from("a1 \t#\\=:;,'\"(%\xe9\xe0"), max_size=8)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(BYSTANDERS) | setters, max_size=6), values, st.sampled_from(["\n", "\r\n"]))
def test_make_sees_the_value_from_its_first_place_on(pieces, value, newline):
    text = "".join(f"{piece}\n$(info {index}=[$(X)])\n" for index, piece in enumerate(pieces))
    edited = assign(text.replace("\n", newline).encode("latin-1"), {"X": value})

    first = next((index for index, piece in enumerate(pieces) if piece not in BYSTANDERS), 0)
    assert make_prints(edited)[first:] == [f"{place}=[{value}]" for place in [*range(first, len(pieces)), "end"]]
    for index, piece in enumerate(pieces):
        if piece in BYSTANDERS:
            assert f"{piece}\n$(info {index}=".replace("\n", newline).encode("latin-1") in edited
    assert assign(edited, {"X": value}) == edited


def test_references_and_appends_keep_working():
    edited = assign(b"HOME_DIR = /cuda\nX = 0\nX += -g\n", {"X": "$(HOME_DIR)/lib $$ORIGIN\n"})
    assert make_prints(edited) == ["end=[/cuda/lib $ORIGIN -g]"]


@pytest.mark.parametrize(
    ("content", "variables", "cause"),
    [
        (b"", {"A B": "1"}, "not the name"),
        (b"", {"": "1"}, "not the name"),
        (b"", {"X+": "1"}, "not the name"),
        (b"", {"X": "a\nall: ; true"}, "more than one line"),
        (b"", {"X": "$(shell echo '#')"}, "# inside"),
        ("X = 0\n".encode("utf-16"), {"X": "1"}, "UTF-16"),
        (b"define Y\n", {"X": "1"}, "no endef"),
    ],
)
def test_refuses(content, variables, cause):
    with pytest.raises(JetforgeError, match=cause):
        assign(content, variables)
