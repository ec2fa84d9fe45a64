"""The look of a figure, and the user's style sheet on top of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import matplotlib.style

from chaosweep.errors import InputError, quote, unknown

_PAPER: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.linewidth": 0.6,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.limits": (-4, 5),
    "legend.fontsize": 7,
    "lines.linewidth": 1,
    "grid.linewidth": 0.3,
    "grid.color": "0.85",
    **{f"{axis}tick.labelsize": 7 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.minor.width": 0.4 for axis in "xy"},
    **{f"{axis}tick.major.size": 3 for axis in "xy"},
    **{f"{axis}tick.minor.size": 1.7 for axis in "xy"},
    "svg.fonttype": "path",
    "svg.hashsalt": "chaosweep",
    "agg.path.chunksize": 20_000,
}

# No style may change how text is read, or a user's names would be run through TeX.
LITERAL_TEXT: dict[Any, Any] = {"text.usetex": False, "text.parse_math": True}

# Nor may it undo what a publisher checks. Journals' sheets often crop the page, which changes its
# width, and others bring back matplotlib's Type 3 fonts in place of embedded TrueType.
_PRINTABLE: dict[Any, Any] = {"savefig.bbox": "standard", "pdf.fonttype": 42}


@contextmanager
def paper_style(sheet: str | os.PathLike[str] | None = None) -> Iterator[None]:
    """Our defaults, overridden by a style sheet (a file, or the name of one of matplotlib's)."""
    with mpl.rc_context(_PAPER):
        if sheet is not None:
            _use(os.fspath(sheet))
            _scale_text()
        mpl.rcParams.update(LITERAL_TEXT | _PRINTABLE)
        yield


def _scale_text() -> None:
    """Let a sheet's font size carry with it the sizes that the sheet left alone."""
    for key, size in _PAPER.items():
        if key.endswith(("titlesize", "fontsize", "labelsize")) and mpl.rcParams[key] == size:
            mpl.rcParams[key] = size * mpl.rcParams["font.size"] / _PAPER["font.size"]


def _use(sheet: str) -> None:
    try:
        matplotlib.style.use(sheet)
    except (OSError, ValueError) as error:
        if "." in sheet or os.sep in sheet:
            raise InputError(f"cannot read the style sheet {quote(sheet)}") from error
        raise unknown("style", sheet, matplotlib.style.available) from error
