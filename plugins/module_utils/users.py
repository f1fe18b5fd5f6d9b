"""Giving up root's rights."""

import os
import pwd


def become(user: pwd.struct_passwd) -> None:
    """Take a user's identity with all their groups, as a login would."""
    os.initgroups(user.pw_name, user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
