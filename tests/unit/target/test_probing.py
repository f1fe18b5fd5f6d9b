import os
import pwd
import sys

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import probing
from ansible_collections.jetforge.jetson.plugins.module_utils.probing import Step
from trees import lay

pytestmark = pytest.mark.usefixtures("own_identity")
USER = pwd.getpwuid(os.getuid())
LEVELS = ["imported", "cpu", "gpu"]


@pytest.mark.parametrize(
    ("second", "errors"),
    [
        ("sys.exit(0)", [None, None, None]),
        ("sys.exit('no ' + sys.argv[1])", [None, "no cpu", None]),
        ("assert os.listdir('.')", [None, "AssertionError: ", None]),
        ("os.abort()", []),
    ],
)
def test_each_step_has_an_empty_folder_and_its_own_verdict(tmp_path, second, errors):
    lay(tmp_path, {"a.py": "open('left', 'w'); print('no line end', end='')", "b.py": f"import os, sys; {second}"})
    steps = [Step(str(tmp_path / "a.py"), "imported"), Step(str(tmp_path / "b.py"), "cpu"), Step("json")]
    assert [outcome.error for outcome in probing.together(sys.executable, steps, USER, {}, go_on=True)] == errors


@pytest.mark.parametrize(
    ("probe", "reason", "processes"),
    [
        ("pass", None, 1),
        ("assert not hasattr(os, 'seen'); os.seen = True", None, 3),
        ("sys.exit('no GPU' if level == 'gpu' else 0)", "no GPU", 2),
        ("level == 'gpu' and os.abort()", "the probe died of SIGABRT", 4),
        ("os._exit(level == 'gpu')", "the probe ended with status 1", 4),
    ],
)
def test_levels_share_a_process_and_fail_only_as_they_would_alone(tmp_path, probe, reason, processes):
    script, log = tmp_path / "probe.py", tmp_path / "log"
    script.write_text(
        f"import os, sys\nprint(os.getpid(), file=open({str(log)!r}, 'a', 1))\nlevel = sys.argv[1]\n{probe}"
    )
    runner = probing.Probe(str(script), LEVELS, USER, {})
    assert [runner.run(sys.executable, level) for level in LEVELS] == [None, None, reason]
    assert len(set(log.read_text().split())) == processes


@pytest.mark.parametrize("ending", ["pass", "sys.exit('no GPU')", "os.abort()"])
def test_each_note_is_kept_once(tmp_path, ending):
    script = tmp_path / "probe.py"
    script.write_text(f"import os, sys\nprint('Note:', sys.argv[1], flush=True)\nif sys.argv[1] == 'gpu': {ending}")
    runner = probing.Probe(str(script), LEVELS, USER, {})
    for level in LEVELS:
        runner.run(sys.executable, level)
    assert runner.notes == LEVELS
