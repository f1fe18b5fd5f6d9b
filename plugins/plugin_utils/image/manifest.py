"""The record of what is in an image, and where it came from."""

from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ...module_utils import dpkg_status, l4t, l4t_tables
from ...module_utils.errors import JetforgeError
from ...module_utils.rootfs import Root
from ...module_utils.sizes import human
from .settings import Settings

FORMAT = 1
PLATFORM = ("l4t", "jetpack", "os", "os_version", "python", "cuda", "cudnn", "tensorrt")


def proved(report: Mapping[str, Any]) -> dict[str, Any]:
    """A play may have been told to ignore errors."""
    present = {name: entry for name, entry in report.items() if entry.get("state") != "absent"}
    unproved = [name for name, entry in present.items() if entry.get("error") or not entry.get("level")]
    if unproved:
        raise JetforgeError(f"No image is written, because {', '.join(unproved)} was not proved.")
    return {
        name: {field: entry[field] for field in ("version", "key", "level", "sources")}
        for name, entry in present.items()
    }


def describe(root: Root, settings: Settings, first_boot: Mapping[str, Any]) -> dict[str, Any]:
    facts = l4t.detect(root)
    soc = facts["soc"] or settings.soc or ""
    platform = {name: facts[name] for name in PLATFORM}
    return {
        "format": FORMAT,
        "created": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "platform": {**platform, "soc": soc, "sm": l4t_tables.sm_of(soc, facts["cuda"])},
        "first_boot": {**first_boot, "user": settings.account.name if settings.account else None},
        "packages": {name: package.version for name, package in dpkg_status.installed(root).items()},
    }


def summary(record: Mapping[str, Any], path: Path) -> list[str]:
    image = record.get("image")
    what = f"{human(image['size'])}, for a card of {image['card_gb']} GB or more" if image else "ready for flash.sh"
    frameworks = record["frameworks"].items()
    return [f"{path}: {what}", *(f"{name} {it['version']}: proved at level {it['level']}" for name, it in frameworks)]
