#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: _image_packages
short_description: Install what first boot needs (private)
description:
  - Private to the C(golden_image) role. It needs no python3-apt, and never upgrades or removes L4T's packages.
options:
  names:
    description: The packages.
    type: list
    elements: str
    required: true
  environment:
    description: Variables for apt.
    type: dict
    default: {}
author: The jetforge maintainers
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.apt import Apt
from ..module_utils.errors import JetforgeError
from ..module_utils.os_text import readable


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "names": {"type": "list", "elements": "str", "required": True},
            "environment": {"type": "dict", "default": {}, "no_log": True},
        }
    )
    try:
        module.exit_json(changed=Apt(module.params["environment"]).install(module.params["names"]))
    except (JetforgeError, OSError) as error:
        module.fail_json(msg=readable(error))


if __name__ == "__main__":
    main()
