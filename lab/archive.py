"""Downloads from Debian's archive, for any suite and architecture, apart from this machine's own apt."""

import tempfile
from pathlib import Path

from .machine import cached, require, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def mirror() -> str:
    """The mirror that mmdebstrap uses when given none."""
    require("mmdebstrap", "arch-test", "debian-archive-keyring")
    empty = cached("mirror", lambda folder: run("mmdebstrap", "--variant=extract", "bookworm", folder))
    return next(word for word in (empty / "etc/apt/sources.list").read_text().split() if "://" in word)


def apt_get(suite: str, kind: str, architecture: str, folder: Path, *arguments: str) -> None:
    with tempfile.TemporaryDirectory() as state:
        Path(state, "lists/partial").mkdir(parents=True)
        Path(state, "status").touch()
        Path(state, "sources.list").write_text(
            f"{kind} [signed-by={KEYRING}] {mirror()} {suite} main contrib non-free\n"
        )
        settings = {
            "Dir::Etc::SourceList": f"{state}/sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": f"{state}/lists",
            "Dir::State::status": f"{state}/status",
            "Dir::Cache": state,
            "APT::Architecture": architecture,
            "APT::Architectures": architecture,
            "APT::Sandbox::User": "root",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
        }
        options = [f"-o{name}={value}" for name, value in settings.items()]
        run("apt-get", *options, "update")
        run("apt-get", *options, *arguments, cwd=folder)


def download(suite: str, architecture: str, folder: Path, *packages: str) -> None:
    apt_get(suite, "deb", architecture, folder, "download", *packages)


def source(suite: str, package: str) -> Path:
    """Upstream's own archive, from a Debian source package."""
    folder = cached(
        f"sources/{suite}-{package}",
        lambda into: apt_get(suite, "deb-src", "arm64", into, "source", "--download-only", package),
    )
    return next(path for path in sorted(folder.glob("*.orig.tar.*")) if path.suffix != ".asc")
