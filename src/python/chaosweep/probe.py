"""A trial reading of a file in a child process.

HDF5 keeps strings in a heap without a checksum. Damage there can make the library loop for ever or
crash, where Python can neither interrupt nor catch it.
"""

import os
import resource
from pathlib import Path

import h5py

from chaosweep.errors import InputError

# Of CPU time, so that a slow disk is not taken for damage. A sound file needs milliseconds.
_SECONDS = 2


def probe(path: Path) -> None:
    """Raise InputError if reading the file's attributes hangs or crashes HDF5."""
    child = os.fork()
    if child == 0:
        try:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
            with h5py.File(path) as file:
                for item in (file, *file.values()):
                    dict(item.attrs)
        finally:
            # An ordinary error will be met again, and explained, when the file is opened.
            os._exit(0)
    if os.WIFSIGNALED(os.waitpid(child, 0)[1]):
        raise InputError(f"{path} is damaged: the HDF5 library cannot get through it")
