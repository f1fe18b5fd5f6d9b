#!/usr/bin/python
# Copyright: The jetforge maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: _image
short_description: Open, finish or discard an image (private)
description:
  - Private to the C(golden_image) role, whose variables it reads. It runs on the controller.
options:
  step:
    description: V(open) makes the working copy, V(finish) seals and publishes it, and V(discard) deletes it.
    type: str
    choices: [open, finish, discard]
    required: true
author: The jetforge maintainers
"""
