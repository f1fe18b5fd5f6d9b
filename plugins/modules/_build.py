#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: _build
short_description: Start, discard or cancel a detached build
description: Private to the C(recipe) role.
extends_documentation_fragment: jetforge.jetson._private
author: The jetforge maintainers
"""

from ..module_utils import builder, service

if __name__ == "__main__":
    service.serve(builder.answer)
