#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: _tuning
short_description: Apply the tuning role's settings
description: Private to the C(tuning) role.
extends_documentation_fragment: jetforge.jetson._private
author: The jetforge maintainers
"""

from ..module_utils import contexts, service, tuning
from ..module_utils.rootfs import LIVE

if __name__ == "__main__":
    service.serve(lambda settings, check_mode: tuning.converge(settings, LIVE, contexts.current(), check_mode))
