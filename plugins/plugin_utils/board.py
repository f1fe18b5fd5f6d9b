"""Settles what a host is, from its facts and the user's settings."""

from collections.abc import Mapping
from typing import Any

from ..module_utils import sm
from ..module_utils.errors import JetforgeError
from ..module_utils.l4t_tables import SOCS, sm_of
from .conditions import matches

SUPPORTED_L4T = ">=32.4"
SOC_CHOICES = ", ".join(f"{name} ({soc.family})" for name, soc in SOCS.items())


def named_soc(text: str) -> str | None:
    name = text.strip().lower().replace("tegra", "t")
    if name and name not in SOCS:
        raise JetforgeError(f"jetson_soc is '{text}', which is no known SoC. Choose from {SOC_CHOICES}.")
    return name or None


def settle(facts: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the facts with an sm. What the host says of its SoC comes before jetson_soc, and jetson_sm before both."""
    named = named_soc(settings["jetson_soc"])
    soc = facts["soc"] or named
    if facts["l4t"] and not matches(facts["l4t"], SUPPORTED_L4T):
        raise JetforgeError(
            f"This is L4T {facts['l4t']} (JetPack {facts['jetpack'] or 'unknown'}), whose CUDA and cuDNN are too old. "
            "Flash JetPack 4.4 or later."
        )
    if settings["jetson_sm"] != "":
        try:
            return {**facts, "soc": soc, "sm": sm.parse(settings["jetson_sm"])}
        except JetforgeError as error:
            raise JetforgeError(f"jetson_sm: {error}") from error
    if not facts["l4t"] and not facts["soc"]:
        raise JetforgeError(
            "This host is no Jetson: it has no /etc/nv_tegra_release, nvidia-l4t-core or Tegra device tree. "
            "Leave it out with --limit or, if it is meant to get CUDA builds, set jetson_sm."
        )
    if soc not in SOCS:
        unknown = f"The SoC {soc} is unknown" if soc else "This host does not say which SoC it is for"
        raise JetforgeError(f"{unknown}. Set jetson_soc to one of {SOC_CHOICES}, or jetson_sm for a newer one.")
    return {**facts, "soc": soc, "sm": sm_of(soc, facts["cuda"])}
