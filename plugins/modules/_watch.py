#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: _watch
short_description: Wait a while for a detached build
description: Private to the C(recipe) role.
extends_documentation_fragment: jetforge.jetson._private
author: The jetforge maintainers
"""

# A module of its own, since it runs twice a minute beside the build, and the builder's code is slow to load.
from ..module_utils import service
from ..module_utils.job import Job

if __name__ == "__main__":
    service.serve(lambda name, seconds: Job(name).wait(seconds))
