#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: swapfile
short_description: Create, resize or remove a swap file
version_added: 0.1.0
description:
  - Makes a swap file, turns it on, and gives it a C(nofail) entry in C(/etc/fstab), which cannot hold up a boot.
  - The file has mode 0600 before it holds any data, and gets its name only once it is whole. After a power cut, the
    next run finishes the job.
  - Before any change, it refuses to overwrite or delete what is not a swap file, to leave less than 1 GiB of the disk
    free (a tenth of a small disk), and to turn off swap that memory cannot take back.
  - Where O(path) is the file of an enabled C(dphys-swapfile), the size goes into C(/etc/dphys-swapfile) and not into
    fstab, and removal disables that service. With any other path, C(dphys-swapfile) is left alone.
  - In a container, or in a root that is not booted, it changes nothing and says so.
options:
  path:
    description: The file's absolute path. Its folder must exist.
    type: path
    default: /swapfile
  size:
    description:
      - A number and a unit, such as V(4G), V(4GB), V(4 GiB) or V(4096M), which are all the same.
      - It is rounded up to whole mebibytes. Required if O(state=present).
    type: str
  state:
    description: Whether the file is there and in use, or turned off, deleted and out of fstab.
    type: str
    choices: [present, absent]
    default: present
  zram:
    description: What to do with the compressed swap in RAM that L4T sets up.
    type: str
    choices:
      keep: Leave it as it is.
      disabled: Turn it off now, and disable its service.
      enabled: Enable C(nvzramconfig.service), which brings it back at the next boot.
    default: keep
attributes:
  check_mode:
    description: Makes every check, and lists the changes without making them.
    support: full
  diff_mode:
    description: Shows the file's size, mode and state, and the edits of fstab and of dphys-swapfile's settings.
    support: full
notes:
  - Needs root.
author: The jetforge maintainers
"""

EXAMPLES = r"""
- name: Have 4 GiB of swap
  become: true
  jetforge.jetson.swapfile:
    size: 4G

- name: Swap to the SSD and not to zram
  become: true
  jetforge.jetson.swapfile:
    path: /mnt/ssd/swapfile
    size: 16 GiB
    zram: disabled

- name: Remove the swap file
  become: true
  jetforge.jetson.swapfile:
    path: /swapfile
    state: absent
"""

RETURN = r"""
changes:
  description: What was done, or in check mode what would be, in order.
  returned: success
  type: list
  elements: str
  sample: [make and turn on /swapfile with 4 GiB, edit /etc/fstab]
left_alone:
  description: Why swap cannot be managed from here. Null on a booted machine.
  returned: success
  type: str
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import sizes, swap
from ..module_utils.errors import JetforgeError
from ..module_utils.os_text import readable, to_path


def converge(module: AnsibleModule) -> Dict[str, Any]:
    size = sizes.parse(module.params["size"]) if module.params["state"] == "present" else None
    reason = swap.unavailable()
    if reason:
        return {"changed": False, "changes": [], "left_alone": reason}
    outcome = swap.converge(to_path(module.params["path"]), size, module.params["zram"], module.check_mode)
    for note in outcome.notes:
        module.warn(readable(note))
    return {
        "changed": bool(outcome.changes),
        "changes": [readable(change) for change in outcome.changes],
        "diff": [{key: readable(text) for key, text in diff.items()} for diff in outcome.diffs],
        "left_alone": None,
    }


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "path": {"type": "path", "default": "/swapfile"},
            "size": {"type": "str"},
            "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
            "zram": {"type": "str", "choices": ["keep", "disabled", "enabled"], "default": "keep"},
        },
        required_if=[("state", "present", ["size"])],
        supports_check_mode=True,
    )
    try:
        module.exit_json(**converge(module))
    except JetforgeError as error:
        module.fail_json(msg=readable(error))


if __name__ == "__main__":
    main()
