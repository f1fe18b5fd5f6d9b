"""One image in the making. All that is unfinished lies in a folder beside the output, which one run owns."""

import contextlib
import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from ...module_utils import files, l4t, processes
from ...module_utils.commands import run
from ...module_utils.errors import JetforgeError
from ...module_utils.layout import PROOFS
from ...module_utils.rootfs import Root
from ...module_utils.sizes import human
from .. import sandbox
from . import account, base, bmap, boot, ext4, machine, manifest, output, seal
from .settings import Settings

LEAST_WORK_SPACE = 512 << 20
MOST_WORK_SPACE = 64 << 30
COMPRESSED_SHARE = 0.6  # of the used bytes; on the safe side for a root full of CUDA
START_TIME = 19  # among the fields that follow a process's name


def identity(pid: int) -> list[int]:
    """With its start time, since numbers are reused."""
    return [pid, *map(int, processes.status_fields(pid)[START_TIME : START_TIME + 1])]


class Workshop:
    def __init__(self, settings: Settings, run_folder: Path, controller: int) -> None:
        self.settings = settings
        self.run_folder = run_folder
        self.controller = controller
        self.folder = settings.beside(".work")
        self.owner = self.folder / "jetforge-owner"
        self.notes = self.folder / "base.json"
        self.frame = self.folder / "frame.img"
        self.app = ext4.Filesystem(self.folder / "app.ext4")
        self.in_place = settings.output == settings.base
        self.root = settings.base if self.in_place else self.folder / "rootfs" if settings.is_folder else self.app.path
        self.warnings: list[str] = []

    def check(self) -> None:
        """Refuse what can be refused at once."""
        if self.settings.is_folder:
            self._check_folder()
        else:
            compressor = output.COMPRESSORS[self.settings.output.suffix.lower()][:1]
            machine.require(["bwrap", "sgdisk", "e2fsck", "resize2fs", "dumpe2fs", "debugfs", *compressor])
            self._work_space(base.inspect(self.settings.base, self.settings.repair))

    def open(self) -> list[str]:
        """Make the root ready to be a host, and return the packages that first boot needs and it lacks."""
        self._claim()
        with self._discarding_on_failure():
            self.check()
            if self.settings.is_folder:
                self._open_folder()
            else:
                self._open_image()
            box = sandbox.start(self.run_folder, str(self.root), sandbox.Partition(), self.controller)
            self._check_root(box.root)
            # A dump's proofs were of another board, with its GPU.
            seal.delete(box.root, [f"{PROOFS}/*"])
            if self.settings.account:
                account.create(box, self.settings.account)
            return boot.missing_packages(box.root, has_user=bool(self.settings.account))

    def finish(self, report: Mapping[str, Any]) -> dict[str, Any]:
        """Seal the root, publish the output, and return its manifest."""
        with self._discarding_on_failure():
            frameworks = manifest.proved(report)
            self.stop()
            with machine.mounted(self.root, self.folder / "mount") as root:
                record = self._seal(root)
            notes = files.read_json(self.notes)
            record.update(frameworks=frameworks, base=notes["base"])
            if self.settings.is_folder:
                self.root.rename(self.settings.output)
            else:
                record["image"] = self._publish_image(notes)
            files.write_json(self.settings.beside(".json"), record)
        self._delete()
        return record

    def stop(self) -> None:
        sandbox.stop(self.run_folder, str(self.root))

    def discard(self) -> None:
        self.stop()
        if not self.settings.keep_work:
            self._delete()

    def _delete(self) -> None:
        if self.owner.exists():
            self._empty()
            self.owner.unlink()
            self.folder.rmdir()

    def _empty(self) -> None:
        machine.refuse_mounts_in(self.folder)
        for path in set(self.folder.iterdir()) - {self.owner}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _claim(self) -> None:
        """Take the folder over from a run that has ended, and from nobody else."""
        machine.require([])
        if self.folder.exists() and any(self.folder.iterdir()) and not self.owner.exists():
            raise JetforgeError(
                f"{self.folder} is in the way, and is not this role's. Move it, or change image_output."
            )
        if self.settings.base.is_relative_to(self.folder):
            raise JetforgeError(f"{self.folder} is emptied for each run. Move image_base out of it.")
        with files.locked(self.owner):
            last = [int(word) for word in self.owner.read_text().split()]
            if last and processes.alive(last[0]) and identity(last[0]) == last:
                raise JetforgeError(f"Process {last[0]} is making {self.settings.output} already.")
            self.owner.write_text(" ".join(map(str, identity(self.controller))))
        self.folder.chmod(0o700)
        self._empty()

    @contextlib.contextmanager
    def _discarding_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.discard()
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise JetforgeError(f"Too little disk: {self.folder.parent} filled up.") from error
            raise

    def _spare(self, needed: int, purpose: str) -> int:
        free = machine.free_space(self.folder)
        if free < needed:
            raise JetforgeError(
                f"Too little disk: {self.folder.parent} has {human(free)} free, and {purpose} need {human(needed)}."
            )
        return free - needed

    def _work_space(self, layout: base.Layout) -> int:
        """The image is sparse, so room costs nothing until it is used. It gets no more than the disk can back."""
        data = layout.start + layout.filesystem.used
        result = data if self.settings.output.suffix.lower() == ".img" else int(data * COMPRESSED_SHARE)
        least = self.settings.work_space or LEAST_WORK_SPACE
        spare = self._spare(data + least + result, "the working copy, the builds and the output")
        # What the builds leave is written once more, to the output.
        return self.settings.work_space or min(least + spare * 2 // 3, MOST_WORK_SPACE)

    def _check_folder(self) -> None:
        machine.require(["bwrap"])
        source, result = self.settings.base, self.settings.output
        if source.samefile("/"):
            raise JetforgeError("image_base is this machine's own root.")
        if (source / "rootfs/etc").is_dir():
            raise JetforgeError(f"{source} is not a root. Set image_base to {source / 'rootfs'}.")
        self._check_root(Root(source))
        machine.refuse_mounts_in(source)
        if not self.in_place:
            if result.exists() and (not result.is_dir() or any(result.iterdir())):
                raise JetforgeError(f"{result} exists already. Delete it, or change image_output.")
            used = int(run(["du", "--summarize", "--block-size=1", source]).split()[0])
            self._spare(used + LEAST_WORK_SPACE, "the copy and the builds")

    def _check_root(self, root: Root) -> None:
        facts, source = l4t.detect(root), self.settings.base
        if not facts["l4t"]:
            raise JetforgeError(f"{source} holds no L4T. A root folder gets it from NVIDIA's apply_binaries.sh.")
        if not facts["soc"] and not self.settings.soc:
            raise JetforgeError(f"{source} does not say which SoC it is for. Set jetson_soc, such as t194 or t234.")

    def _open_folder(self) -> None:
        if self.in_place:
            files.remove(self.settings.beside(".json"))
        else:
            run(["cp", "--archive", "--reflink=auto", self.settings.base, self.root])
        files.write_json(self.notes, {"base": {"name": self.settings.base.name}})

    def _open_image(self) -> None:
        source = self.settings.base
        layout = base.inspect(source, self.settings.repair)
        space = self._work_space(layout)
        with ThreadPoolExecutor() as pool:
            digest = pool.submit(files.digest, source)
            self.app.path.touch()
            copy = pool.submit(base.unpack, source, layout, self.frame, self.app.path)
            # e2fsck syncs the copy, so the disk may as well start on it now.
            while not wait([copy], timeout=0.2).done:
                files.flush(self.app.path)
            copy.result()
            # A dump's free blocks hold old data, which would take up this machine's disk.
            self.app.check("-y" if self.settings.repair else "-p", "-E", "discard")
            notes = {"features": sorted(self.app.features()), "card_gb": output.nominal_card(layout.end)}
            self.app.grow(space)
            files.write_json(self.notes, {**notes, "base": {"name": source.name, "sha256": digest.result()}})

    def _seal(self, root: Root) -> dict[str, Any]:
        settings = self.settings
        if settings.account:
            boot.drop_wizard(root)
        seal.seal(root, settings.remove)
        # The wizard asks for a name.
        first_boot = {"hostname": None if boot.has_wizard(root) else settings.hostname, "swap": settings.swap}
        boot.install(root, first_boot)
        if kept := seal.credentials(root):
            self.warnings.append(f"Every board will have {', '.join(kept)}. image_remove takes files out.")
        if others := [
            name for name in account.with_passwords(root) if not settings.account or name != settings.account.name
        ]:
            self.warnings.append(f"On every board, {', '.join(others)} will have the password that is in the base.")
        elif not settings.account and not boot.has_wizard(root):
            self.warnings.append("The base has no wizard and no password. To log in, set image_ssh_keys.")
        return manifest.describe(root, settings, first_boot)

    def _card(self, size: int, base_card: int) -> int:
        card, wanted = output.smallest_card(size), self.settings.card_gb
        if wanted and card > wanted:
            raise JetforgeError(
                f"The image takes {human(size)}, and {human(output.capacity(wanted))} is all that every {wanted} GB "
                "card holds. Raise image_card_gb, or take files out with image_remove."
            )
        if not wanted and card > base_card:
            self.warnings.append(f"The base was for a {base_card} GB card. This image needs one of {card} GB.")
        return card

    def _clean_app(self, base_features: list[str]) -> None:
        self.app.scrub()
        self.app.check("-n")
        if gained := self.app.features() - set(base_features) - ext4.HARMLESS_FEATURES:
            raise JetforgeError(f"This machine gave the file system {', '.join(gained)}, which the base did not have.")

    def _publish_image(self, notes: Mapping[str, Any]) -> dict[str, Any]:
        self.app.shrink(self.settings.free_space)
        pieces = output.lay_out(self.frame, self.app)
        card = self._card(pieces[-1].end, notes["card_gb"])
        result, draft = self.settings.output, self.folder / f"draft{self.settings.output.suffix}"
        head, *inside, tail = pieces
        with ThreadPoolExecutor(2) as pool:
            tables = pool.submit(output.fit_tables, tail)  # sgdisk sleeps for a second
            self._clean_app(notes["features"])
            digests = pool.submit(lambda: {piece: bmap.digest(piece) for piece in inside})
            tables.result()
            output.write(pieces, draft, self.settings.level)
        block_map = bmap.describe(digests.result() | {piece: bmap.digest(piece) for piece in (head, tail)})
        with ThreadPoolExecutor() as pool:
            chores = [pool.submit(files.flush, draft), pool.submit(self.app.path.unlink)]
            digest = files.digest(draft)
            for chore in chores:
                chore.result()
        # In this order, no moment shows an image with the files of another.
        for suffix in (".json", ".sha256", ".bmap"):
            files.remove(self.settings.beside(suffix))
        draft.replace(result)
        files.write(self.settings.beside(".bmap"), block_map.encode())
        files.write(self.settings.beside(".sha256"), os.fsencode(f"{digest}  {result.name}\n"))
        sizes = {"size": result.stat().st_size, "unpacked_size": pieces[-1].end}
        return {"name": result.name, "sha256": digest, "card_gb": card, **sizes}
