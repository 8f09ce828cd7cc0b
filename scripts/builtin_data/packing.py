"""Writes tables in the postcard wire format, gzipped, as src/genome reads them."""

from collections.abc import Iterable
from itertools import pairwise

import zopfli.gzip


def gzipped(content: bytes) -> bytes:
    """Smaller than zlib makes it, and the same bytes whichever zlib is installed."""
    return zopfli.gzip.compress(content, numiterations=5)


def varint(value: int) -> bytes:
    """Seven bits a byte, lowest first."""
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def integers(values: Iterable[int]) -> bytes:
    """Bytes: the lowest byte of every zigzag-coded number, then the second, and so on, which compresses well."""
    zigzag = [2 * value if value >= 0 else -2 * value - 1 for value in map(int, values)]
    return varint(4 * len(zigzag)) + bytes(value >> shift & 0xFF for shift in (0, 8, 16, 24) for value in zigzag)


def steps(values: Iterable[int]) -> bytes:
    """The differences between neighbours, which are small where values are nearly sorted."""
    return integers(after - before for before, after in pairwise([0, *values]))


def lines(names: Iterable[str]) -> bytes:
    """A string with one name a line."""
    text = "".join(f"{name}\n" for name in names).encode()
    return varint(len(text)) + text


def named(genes: dict[str, int]) -> bytes:
    """Names, and the gene that each stands for."""
    names = sorted(genes)
    return lines(names) + steps(genes[name] for name in names)


def numbered(genes: dict[int, int]) -> bytes:
    """Accession numbers, and the gene that each stands for."""
    numbers = sorted(genes, key=lambda number: (genes[number], number))
    return steps(numbers) + steps(genes[number] for number in numbers)
