# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: gencode
short_description: Turn compute capabilities into nvcc flags
version_added: 0.1.0
description:
  - Gives one C(-gencode) flag for each compute capability, in the order given and without repeats.
positional: ptx
options:
  _input:
    description: A compute capability, as V(53), V(5.3) or V(sm_53), or a list of them.
    type: raw
    required: true
  ptx:
    description: Also embed the PTX of the highest one, which the driver of a newer GPU can compile.
    type: bool
    default: false
author: The jetforge maintainers
"""

EXAMPLES = r"""
nano: "{{ 53 | jetforge.jetson.gencode }}"
# -gencode arch=compute_53,code=sm_53

xavier_and_later: "{{ '7.2' | jetforge.jetson.gencode(ptx=true) }}"
# -gencode arch=compute_72,code=sm_72 -gencode arch=compute_72,code=compute_72

nano_and_tx2: "{{ ['sm_53', 'sm_62'] | jetforge.jetson.gencode }}"
# -gencode arch=compute_53,code=sm_53 -gencode arch=compute_62,code=sm_62
"""

RETURN = r"""
_value:
  description: The flags, separated by spaces.
  type: str
"""

from collections.abc import Callable

from ansible.errors import AnsibleFilterError
from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils import sm
from ..module_utils.errors import JetforgeError


def gencode(value: object, ptx: object = False) -> str:
    try:
        return sm.gencode(value, boolean(ptx))
    except JetforgeError as error:
        raise AnsibleFilterError(f"gencode: {error}") from None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., str]]:
        return {"gencode": gencode}
