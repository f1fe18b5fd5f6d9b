#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: makefile_vars
short_description: Set variables in a Makefile
version_added: 0.1.0
author: The jetforge maintainers
description:
  - Afterwards make sees each value from the place where the file first sets the variable, or shows it commented out.
    Later plain assignments get the same value, so that none undoes it.
    A variable that the file lacks is added at the top.
  - Handles continued lines, C(=), C(:=), C(?=), C(export), C(override), C(define) and CRLF.
  - Leaves C(+=) and its long form V(X := $(X\) more), assignments inside C(ifeq) and the like,
    target-specific assignments, recipe lines and every other byte alone.
notes:
  - A first C(?=) becomes C(=), since the environment and make's built-in values, such as C(CC), would beat it.
  - A comment after a value stays, but the blanks before it go, since make counts them as part of the value.
  - A commented-out line above a real assignment stays a comment, unless the variable can be read between the two.
options:
  path:
    description: The Makefile, or a file that it includes, on the target. A link is followed.
    type: path
    required: true
  variables:
    description:
      - Names and their values, each a line of text or a number.
        Quote words that YAML takes for booleans, such as C(ON).
      - A value is make's text, in which V($(OTHER\)) is a reference and C($$) is a dollar. A C(#) needs no escape.
    type: dict
    required: true
attributes:
  check_mode:
    description: Says whether the file would change, and writes nothing.
    support: full
  diff_mode:
    description: Shows the changed lines.
    support: full
"""

EXAMPLES = r"""
- name: Build darknet for the Nano's GPU
  jetforge.jetson.makefile_vars:
    path: /usr/local/src/darknet/Makefile
    variables:
      GPU: 1
      ARCH: "{{ 53 | jetforge.jetson.gencode }}"
      NVCC: /usr/local/cuda/bin/nvcc
"""

RETURN = r"""
path:
  description: The file that holds the variables, with links resolved.
  returned: success
  type: str
  sample: /usr/local/src/darknet/Makefile
"""

import os
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.edits import Edit, commit, diff, read
from ..module_utils.errors import JetforgeError
from ..module_utils.makefile import assign
from ..module_utils.os_text import readable, to_path


def as_text(module: AnsibleModule, name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise JetforgeError(
            f"The value of {name} is {value!r}. Quote the text that make should see, as in '1' or 'ON'."
        )
    if isinstance(value, float):
        module.warn(f"YAML reads the value of {name} as the number {value}. Quote it to keep a final 0, as in '3.10'.")
    return str(value)


def main() -> None:
    module = AnsibleModule(
        argument_spec={"path": {"type": "path", "required": True}, "variables": {"type": "dict", "required": True}},
        supports_check_mode=True,
    )
    path = Path(os.path.realpath(to_path(module.params["path"])))
    try:
        variables = {str(name): as_text(module, name, value) for name, value in module.params["variables"].items()}
        before = read(path)
        if before is None or before.link:
            raise JetforgeError(f"There is no file {module.params['path']}.")
        after = before._replace(content=assign(before.content, variables))
        edits = [Edit(path, before, after)] if after != before else []
        if not module.check_mode:
            commit(edits, path.parent)
    except JetforgeError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=bool(edits), path=readable(path), diff=diff(edits) if module._diff else [])


if __name__ == "__main__":
    main()
