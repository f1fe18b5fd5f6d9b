import grp
import os
import pwd
import sys

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import examination, hiding, layout
from trees import lay

pytestmark = pytest.mark.usefixtures("own_identity")
USER = pwd.getpwuid(os.getuid())
OURS = {
    "cv2/__init__.py": "",
    "opencv_python-4.12.0.dist-info/METADATA": "",
    "six.py": "",
    "six-1.16.0.dist-info/WHEEL": "",
    "google/protobuf/__init__.py": "",
    "untouched.py": "",
}


def test_copies_are_found_without_being_imported(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "PREFIXES", tmp_path / "opt")
    ours = lay(tmp_path / "opt/opencv_cuda", OURS).path
    theirs = {
        "cv2/__init__.py": "import os; os.abort()",
        "opencv_python_headless-4.9.0.80.dist-info/RECORD": "LICENSE,,\ncv2/__init__.py,,\n",
        "six.py": "",
        "six-1.17.0.dist-info/RECORD": "six.py,,\n",
        "google/other/__init__.py": "",
    }
    path = {"PYTHONPATH": f"{lay(tmp_path / 'site', theirs).path}:{ours}"}
    found = hiding.copies(sys.executable, {"opencv_cuda": ours}, USER, path)["opencv_cuda"]
    assert [(each["path"], each["distribution"], each["version"], each["is_dependency"]) for each in found] == [
        (f"{tmp_path}/site/cv2", "opencv_python_headless", "4.9.0.80", False),
        (f"{tmp_path}/site/six.py", "six", "1.17.0", True),
    ]


@pytest.mark.parametrize(
    ("mode", "groups", "lacking"),
    [(0o660, [], ["render", "video"]), (0o666, [], ["video"]), (0o660, [44], ["render"]), (0o660, [44, 104], [])],
)
def test_the_groups_that_guard_the_gpu_are_named(tmp_path, monkeypatch, mode, groups, lacking):
    if os.getuid():
        pytest.skip("only root can give a file away")
    node = lay(tmp_path, {"dri/renderD128": ""}).resolve("dri/renderD128")
    node.chmod(mode)
    os.chown(str(node), 0, 104)
    known = [grp.struct_group((name, "x", number, [])) for name, number in (("video", 44), ("render", 104), ("lp", 7))]
    monkeypatch.setattr(grp, "getgrall", lambda: known)
    monkeypatch.setattr(os, "getgrouplist", lambda *_: groups)
    assert examination.lacking_groups(pwd.getpwnam("nobody"), tmp_path) == lacking
