# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The one option of the modules that module_utils.service serves."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  request:
    description: What the action plugin asks, as JSON.
    type: str
    required: true
"""
