"""Giving up root's rights."""

import contextlib
import os
import pwd
from typing import Iterator


def become(user: pwd.struct_passwd) -> None:
    """Take a user's identity with all their groups, as a login would."""
    os.initgroups(user.pw_name, user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)


@contextlib.contextmanager
def looking_as(name: str) -> Iterator[None]:
    """In a container even root may not look into another user's processes, but that user may."""
    try:
        user = pwd.getpwnam(name)
    except KeyError:  # then none of their processes is left to see
        user = pwd.getpwuid(0)
    os.setegid(user.pw_gid)
    os.seteuid(user.pw_uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)
