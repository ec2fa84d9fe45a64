"""A trial reading of a file in a child process.

HDF5 keeps strings in a heap without a checksum. Damage there can make the library loop for ever or
crash, where Python can neither interrupt nor catch it.
"""

import faulthandler
import os
import resource
import signal
import warnings
from pathlib import Path

import h5py

from chaosweep.errors import InputError

# Of CPU time, so that a slow disk is not taken for damage. A sound file needs milliseconds.
_SECONDS = 2
# A child of a process with threads can wait for ever on a lock that one of them held.
_PATIENCE = 10


def probe(path: Path) -> None:
    """Raise InputError if reading the file's attributes hangs or crashes HDF5."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # Of those threads.
        try:
            child = os.fork()
        except OSError:
            return  # No room for a child, which says nothing of the file.
    if child == 0:
        try:
            faulthandler.disable()
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_PATIENCE)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
            with h5py.File(path) as file:
                for item in (file, *file.values()):
                    dict(item.attrs)
        finally:
            # An ordinary error will be met again, and explained, when the file is opened.
            os._exit(0)
    try:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except ChildProcessError:
        return  # This process ignores SIGCHLD, so the outcome is lost.
    if status < 0 and -status != signal.SIGALRM:
        raise InputError(f"{path} is damaged: the HDF5 library cannot get through it")
