"""Keeps the passwords of proxies and mirrors out of messages, logs and manifests."""

import re

CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")


def redact(text: str) -> str:
    return CREDENTIALS.sub("", text)
