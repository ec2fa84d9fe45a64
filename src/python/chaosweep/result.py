"""Opening a result file, and reading what it says about itself."""

import os
import sys
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import h5py
import xarray as xr

from chaosweep.errors import InputError, quote
from chaosweep.probe import probe

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT_VERSION = 1

_REQUIRED_VARIABLES = {
    "bifurcation": ("status",),
    "basins": ("status", "basin", "capture_time"),
    "divergence": ("status", "divergence_time"),
    "escape": ("status", "escape_time", "exit"),
    "lyapunov": ("status", "lyapunov"),
    "trajectory": ("status", "time"),
    "oscillation": ("status", "amplitude", "cycle_time"),
    "compare": ("method", "error", "cost"),
}


def open_result(path: str | os.PathLike[str]) -> xr.Dataset:
    """Open a result lazily: values are read from the file when they are used.

    Raises InputError if the file is missing, damaged or not a result of chaosweep.
    """
    file = Path(path).expanduser()
    if not file.exists():
        unfinished = Path(f"{file}.parts").exists()
        advice = "; its run is unfinished, so resume or merge it first" if unfinished else ""
        raise InputError(f"{file}: no such file{advice}")
    if file.is_dir():
        raise InputError(f"{file} is a folder, not a result file")
    probe(file)
    try:
        # h5netcdf prints a traceback of its own when it is the first to meet a damaged root.
        with h5py.File(file) as root:
            dict(root.attrs)
        # Times are the model's own, and labels must stay integers: nothing is decoded.
        data = xr.open_dataset(
            file,
            engine="h5netcdf",
            decode_times=False,
            decode_timedelta=False,
            mask_and_scale=False,
            cache=False,
        )
    except PermissionError as error:
        raise InputError(f"{file}: permission denied") from error
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        advice = "; to get a result from a job, use 'chaosweep run'" * (file.suffix == ".toml")
        raise InputError(f"{file} is damaged, or is not a chaosweep result{advice}") from error
    try:
        check(data)
    except InputError as error:
        data.close()
        raise InputError(f"{file}: {error}") from error
    return data


def check(data: xr.Dataset) -> None:
    """Raise InputError unless the dataset is a result that this version understands."""
    for name in ("format_version", "job", "analyses"):
        if name not in data.attrs:
            raise InputError(f"not a chaosweep result: it has no attribute '{name}'")
    version = data.attrs["format_version"]
    if str(version) != str(FORMAT_VERSION):
        raise InputError(
            f"its format is version {quote(version)}, and this chaosweep reads version "
            f"{FORMAT_VERSION}; update chaosweep"
        )
    job(data)
    for analysis in words(data, "analyses"):
        for name in _REQUIRED_VARIABLES.get(analysis, ()):
            if name not in data.variables:
                raise InputError(f"its [{analysis}] result lacks the variable '{name}'")


def mark_order(data: xr.Dataset) -> None:
    """Note the order of each axis, for `is_reordered`."""
    for name in data.indexes:
        data.variables[name].encoding["chaosweep_order"] = _checksum(data.variables[name])


def is_reordered(data: xr.Dataset) -> bool:
    """Whether an axis has changed since `mark_order`."""
    return any(
        axis.encoding["chaosweep_order"] != _checksum(axis)
        for axis in data.variables.values()
        if "chaosweep_order" in axis.encoding
    )


def _checksum(axis: xr.Variable) -> int:
    values = axis.to_numpy()
    return zlib.crc32((values.astype(str) if values.dtype.hasobject else values).tobytes())


def words(data: xr.Dataset, attribute: str) -> list[str]:
    """A space-separated root attribute: analyses, states or angles."""
    text = data.attrs.get(attribute, "")
    return text.split() if isinstance(text, str) else []


def job(data: xr.Dataset) -> dict[str, Any]:
    """The job that made the result, with its defaults filled in."""
    return _parse_job(str(data.attrs["job"]))


def table(data: xr.Dataset, name: str) -> dict[str, Any]:
    """One table of the job; empty if the job has none."""
    found = job(data).get(name, {})
    return found if isinstance(found, dict) else {}


@lru_cache(maxsize=8)
def _parse_job(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"its stored job is damaged: {error}") from error
