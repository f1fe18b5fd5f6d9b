#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: jetpack_components
short_description: Install the parts of JetPack that a board or a root lacks
version_added: 0.1.0
description:
  - Installs each missing part, with its headers, from the host's own NVIDIA apt source. A part that is there is left
    as it is, and when all are there apt is not started.
  - The L4T release never moves. An C(nvidia-l4t-*) package that must be added is taken from the release of
    C(nvidia-l4t-core). An install that would upgrade one, replace JetPack's OpenCV or remove any package is refused.
  - It fills in the C(<SOC>) that the apt source has until a board's first boot.
  - In a container or a root that is not booted, it sets NVIDIA's flag against firmware updates while it installs.
  - After a kill or a power cut, the next run finishes the install.
options:
  components:
    description: Any of V(cuda), V(cudnn), V(tensorrt), V(vpi) and V(deepstream).
    type: list
    elements: str
    required: true
  soc:
    description: The SoC, such as V(t210), for a root that does not say which it is for.
    type: str
  environment:
    description: Variables for apt, such as C(https_proxy) and C(SSL_CERT_FILE). They are kept out of all output.
    type: dict
    default: {}
attributes:
  check_mode:
    description: Names the missing parts. It does not fetch apt's lists, so it cannot tell whether they can be had.
    support: partial
  diff_mode:
    description: Shows the edit of the apt source.
    support: full
notes:
  - Needs root.
author: The jetforge maintainers
"""

EXAMPLES = r"""
- name: Have CUDA and TensorRT
  become: true
  jetforge.jetson.jetpack_components:
    components: [cuda, cudnn, tensorrt]
"""

RETURN = r"""
missing:
  description: The parts that the host lacked.
  returned: success
  type: list
  elements: str
  sample: [tensorrt]
packages:
  description: What apt was asked for. Empty in check mode.
  returned: success
  type: list
  elements: str
  sample: [tensorrt, python3-libnvinfer, nvidia-l4t-dla-compiler]
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import jetpack
from ..module_utils.errors import JetforgeError
from ..module_utils.os_text import readable


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "components": {"type": "list", "elements": "str", "required": True},
            "soc": {"type": "str"},
            "environment": {"type": "dict", "default": {}, "no_log": True},
        },
        supports_check_mode=True,
    )
    params = module.params
    try:
        outcome = jetpack.converge(params["components"], params["soc"], params["environment"], module.check_mode)
    except (JetforgeError, OSError) as error:
        module.fail_json(msg=readable(error))
    module.exit_json(changed=outcome.changed, missing=outcome.missing, packages=outcome.packages, diff=outcome.diffs)


if __name__ == "__main__":
    main()
