"""The store's record of who builds each key."""

from ..module_utils import files
from .store import Store

FORMAT = 1


class Claim:
    def __init__(self, store: Store, build_name: str) -> None:
        self.path = store.folder / "claims" / f"{build_name}.json"

    def builder(self) -> str | None:
        try:
            return str(files.read_json(self.path)["builder"])
        except (ValueError, KeyError, TypeError):
            return None

    def give_to(self, builder: str) -> None:
        files.write_json(self.path, {"format": FORMAT, "builder": builder})

    def release(self) -> None:
        files.remove(self.path)
