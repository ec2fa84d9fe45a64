"""What a run leaves on the disk, read with no code of the program's."""

import json
import struct
from typing import NamedTuple

import h5py
import numpy as np

MAGIC = b"chaosweep-jrnl\n\n"
FRAME = struct.Struct("<qQqQQ")


def bits(path):
    with h5py.File(path) as file:
        arrays = {name: np.asarray(file[name]) for name in file}
    return {name: a.tolist() if a.dtype == object else a.tobytes() for name, a in arrays.items()}


class Record(NamedTuple):
    number: int
    start: int  # Of its payload.
    length: int

    @property
    def is_tile(self):
        return self.number >= 0

    @property
    def is_piece(self):
        return -(2**61) < self.number <= -(2**60)

    @property
    def is_block(self):
        return self.number <= -(2**61)


def records(journal):
    """The records that are whole, of a journal that may be growing."""
    found = []
    with journal.open("rb") as file:
        size = file.seek(0, 2)
        start = len(MAGIC) + FRAME.size
        while start <= size:
            file.seek(start - FRAME.size)
            number, length, *_ = FRAME.unpack(file.read(FRAME.size))
            if start + length <= size:
                found.append(Record(number, start, length))
            start += length + FRAME.size
    return found


def header(journal):
    first = records(journal)[0]
    return json.loads(journal.read_bytes()[first.start : first.start + first.length])


def parts(result):
    return result.with_name(result.name + ".parts")


def journals(result):
    return sorted(path for path in parts(result).glob("*") if path.suffix == ".journal")


def all_records(result):
    return [record for journal in journals(result) for record in records(journal)]


def tiles(result):
    """The number of each tile in the journals, as often as it was computed."""
    return sorted(record.number for record in all_records(result) if record.is_tile)


def flip_bit(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 1 << place % 8
    path.write_bytes(content)
