#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: source_patch
short_description: Apply or reverse a series of patches, all or nothing
version_added: 0.1.0
author: The jetforge maintainers
description:
  - Brings a source tree to the state with, or without, a series of patches. A second run changes nothing,
    even where a later patch edits an earlier one's lines, and a partly applied series is completed.
  - Takes unified diffs from C(diff -u), C(git diff) and C(git format-patch), with new, deleted, renamed and binary
    files.
    Line ends need not agree between patch and tree; each file keeps its own.
  - A hunk may lie at another line than it names, but its context must match in full. There is no fuzz.
  - A failure names the patch, the file and the hunk, and leaves the tree as it was, with no C(.rej) or C(.orig) file.
  - Only the files that the patches name are read. It does not matter whether the tree is in a git repository.
requirements:
  - git
options:
  src:
    description:
      - A patch file on the controller, or a list of them in the order in which they apply.
      - A relative path is looked for in C(files/) of the role, then beside the playbook.
    type: list
    elements: str
    required: true
  basedir:
    description: The top folder of the tree on the target. A patch that names a path outside it is refused.
    type: path
    required: true
  strip:
    description: How many leading folders to take off the paths in the patches, as with C(patch -p).
    type: int
    default: 1
  state:
    description: Whether the tree is to hold the series. With V(absent), list the patches in the same order.
    type: str
    choices: [present, absent]
    default: present
attributes:
  check_mode:
    description: Says whether the series fits and what it would change, and writes nothing.
    support: full
  diff_mode:
    description: Shows each changed file.
    support: full
"""

EXAMPLES = r"""
- name: Port darknet to cuDNN 8 and OpenCV 4
  jetforge.jetson.source_patch:
    src:
      - cudnn8.patch
      - opencv4.patch
    basedir: /usr/local/src/darknet

- name: Take a patch out again
  jetforge.jetson.source_patch:
    src: opencv4.patch
    basedir: /usr/local/src/darknet
    state: absent
"""

RETURN = r"""
files:
  description: The files that changed, relative to O(basedir).
  returned: success
  type: list
  elements: str
  sample: [Makefile, src/image_opencv.cpp]
"""

import base64

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.edits import commit, diff
from ..module_utils.errors import JetforgeError
from ..module_utils.os_text import readable, to_path
from ..module_utils.patching import Patch, plan


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "src": {"type": "list", "elements": "str", "required": True},
            "basedir": {"type": "path", "required": True},
            "strip": {"type": "int", "default": 1},
            "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
            # The action plugin reads the files of src, and sends them along in Base64.
            "_contents": {"type": "list", "elements": "str", "required": True},
        },
        supports_check_mode=True,
    )
    params = module.params
    series = [Patch(name, base64.b64decode(content)) for name, content in zip(params["src"], params["_contents"])]
    basedir = to_path(params["basedir"])
    try:
        if not params["basedir"]:
            raise JetforgeError("basedir is empty.")
        edits = plan(series, basedir, params["strip"], params["state"] == "present")
        if not module.check_mode:
            commit(edits, basedir)
    except JetforgeError as error:
        module.fail_json(msg=str(error))
    files = [readable(edit.path.relative_to(basedir)) for edit in edits]
    module.exit_json(changed=bool(edits), files=files, diff=diff(edits) if module._diff else [])


if __name__ == "__main__":
    main()
