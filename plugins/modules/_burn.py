#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: _burn
short_description: Start, watch or stop a burn-in
description: Private to the C(burn_in) role.
extends_documentation_fragment: jetforge.jetson._private
author: The jetforge maintainers
"""

from ..module_utils import burn, service

if __name__ == "__main__":
    service.serve(burn.serve)
