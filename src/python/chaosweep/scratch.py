"""Temporary files, which the program needs for jobs and results that are only in memory."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import xarray as xr

from chaosweep.errors import InputError
from chaosweep.result import check, unlocked

PathLike = str | os.PathLike[str]
Result = xr.Dataset | PathLike

_unfinished: dict[str, Path] = {}


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="chaosweep-") as name:
        yield Path(name)


@contextmanager
def lasting_folder(key: str) -> Iterator[Path]:
    """A folder that outlasts a stop or a crash, and that the next call with this key gets again."""
    path = _unfinished.pop(key, None)
    if path is None or not path.exists():
        path = Path(tempfile.mkdtemp(prefix="chaosweep-"))
    try:
        yield path
    finally:
        unfinished = any(path.glob("*.parts/*"))
        if not unfinished or _unfinished.setdefault(key, path) != path:
            shutil.rmtree(path, ignore_errors=True)


@atexit.register
def _remove_unfinished() -> None:
    for path in _unfinished.values():
        shutil.rmtree(path, ignore_errors=True)


os.register_at_fork(after_in_child=_unfinished.clear)


def source_of(result: Result) -> Path | None:
    """The file that holds the result; None if it is only in memory."""
    if isinstance(result, str | os.PathLike):
        return Path(result).expanduser()
    if not isinstance(result, xr.Dataset):
        raise InputError(f"a result is a whole dataset or a path, not a {type(result).__name__}")
    check(result)
    try:
        with h5py.File(unlocked(Path(result.encoding["source"]))) as file:
            same = file.attrs["job"] == result.attrs["job"]
    except (KeyError, OSError):
        return None
    return Path(result.encoding["source"]) if same else None


@contextmanager
def file_of(result: Result) -> Iterator[Path]:
    """The result's own file, or else a temporary one with its attributes and numbers."""
    if source := source_of(result):
        yield source
        return
    assert isinstance(result, xr.Dataset)
    with folder() as place:
        path = place / "result.h5"
        with h5py.File(path, "w", track_order=True, locking=False) as file:
            file.attrs.update({k: v for k, v in result.attrs.items() if np.isscalar(v)})
            for name, variable in result.variables.items():
                if variable.dtype.kind in "iuf":
                    file[str(name)] = variable.to_numpy()
        yield path
