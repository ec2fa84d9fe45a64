"""Writing a figure, with its job inside, so that no half-written file is ever left."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import xarray as xr
from matplotlib.figure import Figure

from chaosweep.errors import OutputError

STILL_FORMATS = (".png", ".pdf", ".svg")
MOVING_FORMATS = (".gif", ".mp4")
# In characters. Image libraries refuse a file with much more text.
_LONGEST_POINTS = 500_000


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file beside `path`, which takes its place once the block has ended well."""
    real = Path(os.path.realpath(path))
    scratch = real.with_name(f".chaosweep-{os.getpid()}{path.suffix}")
    try:
        scratch.touch()
        yield scratch
        scratch.replace(real)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def job_text(data: xr.Dataset) -> str:
    """The job for a figure's metadata. A long table of points is left out."""
    job = str(data.attrs["job"])
    head, points, rest = job.partition("\n[points]\n")
    if len(rest) > _LONGEST_POINTS:
        return f"{head}{points}# Too many for a figure. `chaosweep info --job` prints them.\n"
    return job


def save(figure: Figure, data: xr.Dataset, path: Path) -> None:
    job = job_text(data)
    program = f"chaosweep {data.attrs.get('chaosweep_version', '')}".strip()
    kind = path.suffix.lower()
    # Without a date, the same result gives the same bytes.
    metadata: dict[str, dict[str, str | None]] = {
        ".png": {"Description": job, "Software": program},
        ".pdf": {"Subject": job, "Creator": program, "CreationDate": None},
        ".svg": {"Description": job, "Creator": program, "Date": None},
    }
    with replacing(path) as scratch:
        figure.savefig(scratch, format=kind[1:], dpi=figure.dpi, metadata=metadata[kind])
