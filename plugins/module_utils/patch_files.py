"""Turns a patch file, as people save it, into what `git apply` takes."""

import codecs
import email
import re
from typing import List

from .errors import JetforgeError

_MAIL_START = re.compile(rb"^From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001$", re.MULTILINE)
_ENCODED_MAIL = re.compile(rb"^Content-Transfer-Encoding: *(quoted-printable|base64)", re.MULTILINE | re.IGNORECASE)
_DIFF_HEADER = re.compile(rb"^(?:diff --git |@@ -\d).*$", re.MULTILINE)
_HUNK_WITHOUT_ANCHOR = re.compile(rb"^@@ (?:-[1-9]\d*,0 \S+|\S+ \+[1-9]\d*,0) @@", re.MULTILINE)
_INDEX_MODE = re.compile(rb"^(index \w+\.\.\w+) 100\d+$", re.MULTILINE)


def diffs(content: bytes) -> List[bytes]:
    """One diff for each mail in the file, since old git cannot reverse two edits of a file in one go."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode("utf-8")
    if content.startswith(codecs.BOM_UTF8):
        content = content[len(codecs.BOM_UTF8) :]
    mails = [_decoded(mail) for mail in _MAIL_START.split(_as_written(content))]
    found = [mail for mail in mails if _DIFF_HEADER.search(mail)]
    if not found:
        raise JetforgeError("it holds no unified diff; make it with `diff -u`, `git diff` or `git format-patch`")
    unanchored = _HUNK_WITHOUT_ANCHOR.search(b"".join(found))
    if unanchored:
        raise JetforgeError(
            f"hunk {unanchored.group().decode('ascii', 'replace')} has no context, so nothing shows "
            "whether it is applied; make the patch again without -U0"
        )
    # Before 2.44, git takes the mode on an index line for a change of mode when it reverses.
    return [_INDEX_MODE.sub(rb"\1", diff) for diff in found]


def _as_written(content: bytes) -> bytes:
    """A CR after a header comes from saving the file. A CR after a hunk's lines alone belongs to the source."""
    header = _DIFF_HEADER.search(content)
    if header and header.group().endswith(b"\r"):
        content = content.replace(b"\r\n", b"\n")
    return content if content.endswith(b"\n") else content + b"\n"


def _decoded(mail: bytes) -> bytes:
    if not _ENCODED_MAIL.search(mail.partition(b"\n\n")[0]):
        return mail
    body = email.message_from_bytes(mail.lstrip()).get_payload(decode=True)
    return _as_written(body) if isinstance(body, bytes) else mail
