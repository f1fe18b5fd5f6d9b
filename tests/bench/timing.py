"""What the benchmarks on lab boards share."""

import contextlib
import time

from lab.fleet import Fleet


@contextlib.contextmanager
def lab(name, layout):
    fleet = Fleet(f"bench-{name}")
    try:
        fleet.up(layout)
        yield fleet
    finally:
        fleet.down()


def seconds(action, *arguments, **options):
    start = time.monotonic()
    action(*arguments, **options)
    return time.monotonic() - start
