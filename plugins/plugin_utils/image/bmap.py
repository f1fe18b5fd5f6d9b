"""The block map that lets bmaptool write only what is in use, and check it.

It comes from the file system's own record of what is in use. One made from the holes in a file would leave out used
blocks that happen to hold zeros, and on a card those would keep their old contents.
"""

import hashlib
import math
from collections.abc import Mapping

from .ext4 import MEBIBYTE
from .output import Piece

BMAP = """\
<?xml version="1.0" ?>
<bmap version="2.0">
    <ImageSize>{size}</ImageSize>
    <BlockSize>{block}</BlockSize>
    <BlocksCount>{blocks}</BlocksCount>
    <MappedBlocksCount>{mapped}</MappedBlocksCount>
    <ChecksumType>sha256</ChecksumType>
    <BmapFileChecksum>{own_digest}</BmapFileChecksum>
    <BlockMap>
{ranges}
    </BlockMap>
</bmap>
"""


def digest(piece: Piece) -> str:
    state = hashlib.sha256()
    with piece.file.open("rb") as source:
        source.seek(piece.origin)
        for at in range(piece.start, piece.end, MEBIBYTE):
            state.update(source.read(min(MEBIBYTE, piece.end - at)))
    return state.hexdigest()


def describe(digests: Mapping[Piece, str]) -> str:
    block = math.gcd(4096, *(edge for piece in digests for edge in (piece.start, piece.end)))
    size = max(piece.end for piece in digests)
    ranges = "\n".join(
        f'        <Range chksum="{digests[piece]}">{piece.start // block}-{piece.end // block - 1}</Range>'
        for piece in sorted(digests)
    )
    mapped = sum(piece.end - piece.start for piece in digests) // block
    blank = "0" * 64  # the format sums the file with zeros in place of the sum
    text = BMAP.format(size=size, block=block, blocks=size // block, mapped=mapped, own_digest=blank, ranges=ranges)
    return text.replace(blank, hashlib.sha256(text.encode()).hexdigest(), 1)
