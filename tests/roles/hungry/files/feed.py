"""Fills as much memory as the machine has, which cannot be done without swap."""

import os

meal = b"x" * (os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
