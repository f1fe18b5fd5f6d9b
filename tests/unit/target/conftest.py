import sys
from pathlib import Path

import pytest

# The last pytest for Python 3.6 cannot import a helper such as trees.py by its dotted name.
sys.path.append(str(Path(__file__).parent))


@pytest.fixture
def board(tmp_path, monkeypatch):
    """A root with nvpmodel, in MODE_15W. What systemctl was asked is in `board.asked`, with the mode at that time."""
    import fake_board
    from ansible_collections.jetforge.jetson.plugins.module_utils import units
    from trees import lay

    root = lay(tmp_path / "board", {**fake_board.FILES, "/run/.keep": ""})
    for program in fake_board.PROGRAMS:
        root.resolve(program).chmod(0o755)
    root.asked = []
    monkeypatch.setattr(
        units, "systemctl", lambda verb, *_: root.asked.append((verb, int(root.text("/etc/power-mode"))))
    )
    return root


@pytest.fixture
def own_identity(monkeypatch):
    """Probes run as whoever runs the tests."""
    monkeypatch.setattr("ansible_collections.jetforge.jetson.plugins.module_utils.probing.become", lambda user: None)
