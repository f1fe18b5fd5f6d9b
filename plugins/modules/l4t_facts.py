#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: l4t_facts
short_description: Find a Jetson's SoC, L4T release and CUDA stack
version_added: 0.1.0
description:
  - Sets C(ansible_facts.jetson) for any SoC from TX1 to Thor and any L4T from 28 on, on a live board, in a container
    or in a root file system that is not booted.
  - Reads files only. It runs nothing, needs no privileges, and resolves links inside O(root).
  - Each fact is found on its own and is null where unknown, so a host that is no Jetson is not an error.
  - The versions of CUDA, cuDNN and TensorRT are those of the run-time libraries. Installing a compiler or a C(-dev)
    package does not change them.
options:
  root:
    description: The folder on the target that holds the root file system to inspect.
    type: path
    default: /
attributes:
  check_mode:
    description: Changes nothing, so it runs as usual.
    support: full
  diff_mode:
    description: Changes nothing, so there is no difference to show.
    support: none
notes:
  - Needs Python 3.6 or later on the target, which L4T 28's Ubuntu 16.04 does not ship. Mount such a board's storage
    elsewhere, and give it as O(root).
author: The jetforge maintainers
"""

EXAMPLES = r"""
- name: Inspect the board
  jetforge.jetson.l4t_facts:

- name: Show nvcc's flags for it
  ansible.builtin.debug:
    msg: "{{ ansible_facts.jetson.sm | jetforge.jetson.gencode }}"

- name: Inspect a mounted SD card
  jetforge.jetson.l4t_facts:
    root: /media/card
"""

RETURN = r"""
ansible_facts:
  description: The facts.
  returned: always
  type: dict
  contains:
    jetson:
      description: What was found. Null means unknown or not installed.
      type: dict
      contains:
        l4t: {description: The L4T release., type: str, sample: 32.7.1}
        jetpack:
          description:
            - The JetPack of that L4T release, or for a newer release the version of C(nvidia-jetpack).
            - A preview keeps its suffix, as in V(4.4 DP).
          type: str
          sample: 4.6.1
        soc: {description: "One of t210, t186, t194, t234 and t264.", type: str, sample: t210}
        sm: {description: The GPU's compute capability., type: int, sample: 53}
        module: {description: The module's part number., type: str, sample: p3448-0000}
        model: {description: The device tree's model., type: str, sample: NVIDIA Jetson Nano Developer Kit}
        cuda: {description: CUDA's major and minor version., type: str, sample: "10.2"}
        cuda_home:
          description: The folder that C(/usr/local/cuda) leads to, or else that of the newest CUDA.
          type: str
          sample: /usr/local/cuda-10.2
        nvcc: {description: That CUDA's compiler., type: str, sample: /usr/local/cuda-10.2/bin/nvcc}
        cudnn: {description: The version of cuDNN., type: str, sample: 8.2.1}
        tensorrt: {description: The version of TensorRT., type: str, sample: 8.2.1}
        opencv:
          description: The version of JetPack's OpenCV, or else of the OS's. Never one that this collection built.
          type: str
          sample: 4.1.1
        arch: {description: The architecture as dpkg names it., type: str, sample: arm64}
        os: {description: The distribution., type: str, sample: ubuntu}
        os_version: {description: Its release., type: str, sample: "18.04"}
        os_codename: {description: Its code name., type: str, sample: bionic}
        python: {description: The version of C(/usr/bin/python3)., type: str, sample: "3.6"}
        context:
          description:
            - V(board) for a booted machine, V(container) for a container, V(root) for a root that is not booted.
            - In a root, the build host's C(/proc) and C(/sys) never identify the board.
          type: str
          sample: board
        memory_bytes: {description: "The RAM of the machine that runs the module, within cgroup limits.", type: int}
        cores: {description: "Its cores, within CPU affinity and cgroup quotas.", type: int}
        swap_bytes: {description: "Its swap on disk, within cgroup limits.", type: int}
        zram_bytes: {description: "Its zram swap, which lives in RAM.", type: int}
        origins:
          description: For each fact that was found in the root, the file or the package that it came from.
          type: dict
          sample: {l4t: /etc/nv_tegra_release, cudnn: "dpkg:libcudnn8"}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import l4t
from ..module_utils.errors import JetforgeError
from ..module_utils.os_text import readable, to_path
from ..module_utils.rootfs import Root


def main() -> None:
    module = AnsibleModule(argument_spec={"root": {"type": "path", "default": "/"}}, supports_check_mode=True)
    if not module.params["root"]:
        module.fail_json(msg="root is empty. Give a folder, or leave it out to inspect the target itself.")
    try:
        module.exit_json(ansible_facts={"jetson": l4t.detect(Root(to_path(module.params["root"])))})
    except JetforgeError as error:
        module.fail_json(msg=readable(error))


if __name__ == "__main__":
    main()
