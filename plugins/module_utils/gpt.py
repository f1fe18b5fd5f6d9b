"""GUID partition tables. They are read from bytes, which may come out of a decompressor, and written by sgdisk."""

import struct
import uuid
import zlib
from pathlib import Path
from typing import List, NamedTuple, Optional

from .commands import run
from .errors import JetforgeError

SECTOR = 512
HEAD_SIZE = 1 << 20  # enough to hold any table
_HEADER = struct.Struct("<8s4xII52xQIII")
_ENTRY = struct.Struct("<16s16sQQQ72s")


class Partition(NamedTuple):
    number: int
    name: str
    type_guid: uuid.UUID
    guid: uuid.UUID
    first: int
    last: int
    attributes: int


def parse(head: bytes, disk: object, sector: int = SECTOR) -> List[Partition]:
    """Return the partitions of a disk that starts with `head`, in the order in which they lie on it."""
    header = head[sector : 2 * sector].ljust(sector, b"\0")
    signature, header_size, header_crc, table_sector, count, entry_size, table_crc = _HEADER.unpack_from(header)
    if signature != b"EFI PART":
        raise JetforgeError(f"{disk} has no GPT partition table, so it is not a whole image of a Jetson's card.")
    table = head[table_sector * sector :][: count * entry_size]
    if len(table) < count * entry_size and len(head) < HEAD_SIZE:
        raise JetforgeError(f"{disk} is truncated: it ends inside its partition table.")
    blanked = header[:16] + bytes(4) + header[20:header_size]
    if (zlib.crc32(blanked), zlib.crc32(table)) != (header_crc, table_crc) or entry_size < _ENTRY.size:
        raise JetforgeError(f"The partition table of {disk} is damaged. sgdisk --verify says more.")
    found = []
    for index in range(count):
        kind, guid, first, last, attributes, name = _ENTRY.unpack_from(table, index * entry_size)
        if any(kind):
            label = name.decode("utf-16-le", "replace").partition("\0")[0]
            guids = uuid.UUID(bytes_le=kind), uuid.UUID(bytes_le=guid)
            found.append(Partition(index + 1, label, *guids, first, last, attributes))
    return sorted(found, key=lambda partition: partition.first)


def read(disk: Path, sector: int = SECTOR) -> List[Partition]:
    with disk.open("rb") as stream:
        return parse(stream.read(HEAD_SIZE), disk, sector)


def resize_last(disk: Path, last: Optional[int] = None, sector: int = SECTOR) -> None:
    """Move the end of the last partition, by default to the disk's end, and the backup table behind it."""
    *others, old = read(disk, sector)
    number = old.number
    # sgdisk cannot resize. It writes nothing until it has taken every option.
    run([
        "sgdisk", "--set-alignment=1", f"--delete={number}", "--move-second-header",
        f"--new={number}:{old.first}:{last or 0}", f"--typecode={number}:{old.type_guid}",
        f"--partition-guid={number}:{old.guid}", f"--change-name={number}:{old.name}",
        f"--attributes={number}:=:{old.attributes:016x}", disk,
    ])  # fmt: skip
    now = read(disk, sector)
    if now != [*others, old._replace(last=last or now[-1].last)]:
        raise JetforgeError(f"sgdisk changed more of {disk} than the end of partition {number}.")
