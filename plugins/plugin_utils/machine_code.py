"""What a linked arm64 file puts in memory, apart from names and stamps that differ from build to build."""

import hashlib
import struct

SHF_ALLOC = 2
SHT_NOBITS = 8


def sections(content: bytes) -> dict[str, str]:
    """Return a digest of each loaded section of a 64-bit ELF file: code, CUDA fat binaries, constants, relocations."""
    (table,) = struct.unpack_from("<Q", content, 0x28)
    size, count, names_index = struct.unpack_from("<HHH", content, 0x3A)
    headers = [struct.unpack_from("<IIQQQQ", content, table + index * size) for index in range(count)]
    names = headers[names_index][4]
    digests = {}
    for name_at, kind, flags, _, offset, length in headers:
        name = content[names + name_at : content.index(b"\0", names + name_at)].decode()
        if flags & SHF_ALLOC and kind != SHT_NOBITS and name != ".note.gnu.build-id":
            digests[name] = hashlib.sha256(content[offset : offset + length]).hexdigest()
    return digests


def differences(first: bytes, second: bytes) -> list[str]:
    """Name the sections in which two ELF files differ. Other files differ as a whole."""
    if not (first.startswith(b"\x7fELF") and second.startswith(b"\x7fELF")):
        return [] if first == second else ["content"]
    return sorted({name for name, _ in sections(first).items() ^ sections(second).items()})
