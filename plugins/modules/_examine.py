#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: _examine
short_description: Prove frameworks anew, and change nothing
description: Private to the C(verify) role.
extends_documentation_fragment: jetforge.jetson._private
author: The jetforge maintainers
"""

from ..module_utils import examination, service

if __name__ == "__main__":
    service.serve(examination.examine)
