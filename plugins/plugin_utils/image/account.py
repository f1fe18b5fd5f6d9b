"""The user who can log in to a flashed board. No message here repeats a key or a hash."""

import base64
import binascii
import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...module_utils import dpkg_status, files
from ...module_utils.errors import JetforgeError
from ...module_utils.rootfs import Root
from ..sandbox import Sandbox

GROUPS = ("sudo", "adm", "audio", "video", "render", "dialout", "plugdev", "i2c", "gpio", "weston-launch")
PEOPLE = range(1000, 60000)
SUDOERS = "/etc/sudoers.d/90-jetforge-user"
NAME = re.compile(r"[a-z_][a-z0-9_-]{0,31}")
KEY = re.compile(r"(?:^|\s)((?:ssh|ecdsa|sk)-\S+)\s+(\S+)")
SHA_CRYPT = re.compile(r"\$6\$(rounds=\d+\$)?[^$:\s]{1,16}\$[./\w]{86}|\$5\$(rounds=\d+\$)?[^$:\s]{1,16}\$[./\w]{43}")
NEWER_CRYPT = re.compile(r"\$y\$[./\w]+\$[./\w]+\$[./\w]{43}|\$2[aby]\$\d\d\$[./\w]{53}")
MAKE_HASH = "Make one with: openssl passwd -6"


class Account(NamedTuple):
    name: str
    keys: list[str]
    password_hash: str


class User(NamedTuple):
    name: str
    uid: int
    gid: int
    home: str


def _rows(root: Root, path: str, width: int) -> list[list[str]]:
    return [row for row in (line.split(":") for line in root.text(path).splitlines()) if len(row) >= width]


def users(root: Root) -> dict[str, User]:
    rows = [row for row in _rows(root, "/etc/passwd", 6) if row[2].isdigit() and row[3].isdigit()]
    return {row[0]: User(row[0], int(row[2]), int(row[3]), row[5]) for row in rows}


def people(root: Root) -> list[User]:
    return [user for user in users(root).values() if user.uid in PEOPLE]


def with_passwords(root: Root) -> list[str]:
    return [row[0] for row in _rows(root, "/etc/shadow", 2) if not row[1].startswith(("*", "!"))]


def _is_whole_key(line: str) -> bool:
    """A key is a row of fields that each start with their length, and the first repeats its type."""
    match = KEY.search(line)
    try:
        rest = base64.b64decode(match[2], validate=True) if match else b""
    except (binascii.Error, ValueError):
        return False
    fields = []
    while len(rest) >= (end := 4 + int.from_bytes(rest[:4], "big")):
        fields.append(rest[4:end])
        rest = rest[end:]
    return bool(match and not rest and len(fields) > 1 and fields[0] == match[1].encode())


def _keys(item: str, where: str) -> list[str]:
    text = item
    if not KEY.search(item) and "PRIVATE KEY" not in item:
        try:
            text = Path(item).expanduser().read_text("utf-8-sig", "replace")
        except OSError as error:
            raise JetforgeError(f"{where} is neither a public key nor a readable file: {error.strerror}.") from None
    if "PRIVATE KEY" in text:
        raise JetforgeError(f"{where} is a private key. Give the public one, whose file ends in .pub.")
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    if not lines or not all(map(_is_whole_key, lines)):
        raise JetforgeError(f"{where} is not a whole OpenSSH public key, such as: ssh-ed25519 AAAA... comment")
    return lines


def wanted(name: str, keys: str | Iterable[str] | None, password_hash: str | None) -> Account | None:
    """Return None where neither keys nor a password is given."""
    items = [keys] if keys and isinstance(keys, str) else keys or []
    found = [key for place, item in enumerate(items, 1) for key in _keys(str(item), f"Item {place} of image_ssh_keys")]
    hashed = str(password_hash or "").strip()
    if hashed and not (SHA_CRYPT.fullmatch(hashed) or NEWER_CRYPT.fullmatch(hashed)):
        raise JetforgeError(
            f"image_password_hash is not a password hash. {MAKE_HASH}, and keep the shell from expanding its $ signs."
        )
    if not NAME.fullmatch(name):
        raise JetforgeError(f"image_user '{name}' is not a user name. Use small letters, digits, - and _.")
    return Account(name, list(dict.fromkeys(found)), hashed) if found or hashed else None


def _run(box: Sandbox, *argv: str, stdin: str = "") -> None:
    result = box.run(argv, input=stdin.encode(), stdout=subprocess.DEVNULL)
    if result.returncode:
        raise JetforgeError(f"{argv[0]} failed in the image: {os.fsdecode(result.stderr).strip()}")


def _authorize(root: Root, user: User, keys: list[str]) -> None:
    folder = root.resolve(f"{user.home}/.ssh")
    files.write(folder / "authorized_keys", "".join(f"{key}\n" for key in keys).encode(), 0o600)
    folder.chmod(0o700)
    for path in (folder, folder / "authorized_keys"):
        os.chown(path, user.uid, user.gid)


def create(box: Sandbox, account: Account) -> None:
    """Give the user these credentials and no others. One who has no password needs none for sudo."""
    root = box.root
    existing = users(root).get(account.name)
    if existing and existing.uid not in PEOPLE:
        raise JetforgeError(f"{account.name} is a system account in this image. Choose another image_user.")
    if NEWER_CRYPT.fullmatch(account.password_hash) and "libcrypt1" not in dpkg_status.installed(root):
        raise JetforgeError(f"This image's Ubuntu is too old to check that kind of password hash. {MAKE_HASH}")
    known = {row[0] for row in _rows(root, "/etc/group", 3)}
    groups = f"--groups={','.join(group for group in GROUPS if group in known)}"
    if existing:
        _run(box, "usermod", "--append", groups, account.name)
    else:
        own_group = f"--gid={account.name}" if account.name in known else "--user-group"
        _run(box, "useradd", "--create-home", "--shell=/bin/bash", own_group, groups, account.name)
    _run(box, "chpasswd", "--encrypted", stdin=f"{account.name}:{account.password_hash or '*'}\n")
    _authorize(root, users(root)[account.name], account.keys)
    if account.password_hash:
        files.remove(root.resolve(SUDOERS))
    else:
        files.write(root.resolve(SUDOERS), f"{account.name} ALL=(ALL:ALL) NOPASSWD: ALL\n".encode(), 0o440)
