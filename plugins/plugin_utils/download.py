"""Downloads on the controller."""

import base64
import http.client
import shutil
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from pathlib import Path

from ..module_utils.errors import JetforgeError
from ..module_utils.redaction import redact

PAUSES_S = (1.0, 3.0, 9.0)
TIMEOUT_S = 60
PASSING_CLIENT_ERRORS = (408, 429)


class PassingError(JetforgeError):
    """Another try may do better."""


def retry(action: Callable[[], None]) -> None:
    for pause in PAUSES_S:
        try:
            return action()
        except PassingError:
            time.sleep(pause)
    return action()


def download(url: str, to: Path) -> None:
    retry(lambda: download_once(url, to))


def download_once(url: str, to: Path) -> None:
    # Left to itself, urllib asks macOS for its proxies, which crashes a forked worker.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler(urllib.request.getproxies_environment()))
    parts = urllib.parse.urlsplit(url)
    request = urllib.request.Request(urllib.parse.quote(redact(url), safe="%/:=&?~#+!$,;'@()*[]"))
    if parts.username:
        login = urllib.parse.unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(login).decode()}")
    failure = f"Cannot download {redact(url)}"
    try:
        with opener.open(request, timeout=TIMEOUT_S) as response, to.open("wb") as file:
            shutil.copyfileobj(response, file, 1 << 20)
            # http.client takes a connection that closes early for the end of the file.
            if getattr(response, "length", None):
                raise PassingError(f"{failure}: the server stopped after {file.tell()} bytes.")
    except urllib.error.HTTPError as error:
        passing = error.code >= 500 or error.code in PASSING_CLIENT_ERRORS
        raise (PassingError if passing else JetforgeError)(f"{failure}: {error}.") from error
    except (OSError, http.client.HTTPException) as error:
        raise PassingError(f"{failure}: {error}.") from error
