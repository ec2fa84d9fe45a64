"""Drawing from Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar, overload

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from chaosweep.errors import InputError
from chaosweep.figures import decoration, layout, text, theme
from chaosweep.figures.caption import title as title_of
from chaosweep.figures.options import Options, Range
from chaosweep.figures.plan import plan
from chaosweep.figures.style import LITERAL_TEXT, paper_style
from chaosweep.result import check, open_result

Source = xr.Dataset | str | os.PathLike[str]
Target = Axes | Iterable[Axes]
Several = TypeVar("Several", bound=Iterable[Axes])

_SCREEN_DPI = 150


@overload
def plot(
    data: Source,
    ax: Axes | None = ...,
    *,
    analysis: str | None = ...,
    variable: str | Sequence[str] = ...,
    panel: int | Sequence[int] = ...,
    at: Mapping[str, float | str] | None = ...,
    x: str | None = ...,
    y: str | None = ...,
    xlim: Range | None = ...,
    ylim: Range | None = ...,
    clim: Range | None = ...,
    cmap: str | Colormap | None = ...,
    title: str | None = ...,
    caption: bool = ...,
    labels: Mapping[str, str] | None = ...,
    letters: bool = ...,
) -> Axes: ...


@overload
def plot(
    data: Source,
    ax: Several,
    *,
    analysis: str | None = ...,
    variable: str | Sequence[str] = ...,
    panel: int | Sequence[int] = ...,
    at: Mapping[str, float | str] | None = ...,
    x: str | None = ...,
    y: str | None = ...,
    xlim: Range | None = ...,
    ylim: Range | None = ...,
    clim: Range | None = ...,
    cmap: str | Colormap | None = ...,
    title: str | None = ...,
    caption: bool = ...,
    labels: Mapping[str, str] | None = ...,
    letters: bool = ...,
) -> Several: ...


def plot(
    data: Source,
    ax: Target | None = None,
    *,
    analysis: str | None = None,
    variable: str | Sequence[str] = (),
    panel: int | Sequence[int] = (),
    at: Mapping[str, float | str] | None = None,
    x: str | None = None,
    y: str | None = None,
    xlim: Range | None = None,
    ylim: Range | None = None,
    clim: Range | None = None,
    cmap: str | Colormap | None = None,
    title: str | None = None,
    caption: bool = True,
    labels: Mapping[str, str] | None = None,
    letters: bool = False,
) -> Target:
    """Draw a result (a dataset, a selection from one, or a path) and return the axes.

    Given one Axes, this draws the figure's first panel on it; given several, a panel on each.
    They are returned as given. Given none, it makes the whole figure with pyplot and returns its
    first Axes. The keywords are the options of `chaosweep plot`; bad ones raise InputError.
    """
    options = Options(
        analysis=analysis,
        variables=[variable] if isinstance(variable, str) else variable,
        panels=[panel] if isinstance(panel, int) else panel,
        at=at or {},
        x=x,
        y=y,
        xlim=xlim,
        ylim=ylim,
        clim=clim,
        cmap=cmap,
        title=title,
        caption=caption,
        labels=labels or {},
        letters=letters,
    )
    if isinstance(data, xr.Dataset):
        check(data)
        return _draw(data, ax, options)
    if not isinstance(data, str | os.PathLike):
        raise InputError("plot takes a whole dataset or a path; name one part with variable=")
    with open_result(data) as opened:
        return _draw(opened, ax, options)


def _draw(data: xr.Dataset, target: Target | None, options: Options) -> Target:
    data = text.relabelled(data, options.labels)
    if target is None:
        # Imported late: pyplot chooses a backend, which the command has no use for.
        from matplotlib import pyplot

        with paper_style():
            panels = plan(data, options)
            return layout.compose(pyplot.figure(dpi=_SCREEN_DPI), data, panels, options)[0]

    axes = np.array(list(target) if isinstance(target, Iterable) else [target], object).ravel()
    if len(axes) == 0 or not all(isinstance(ax, Axes) for ax in axes):
        raise InputError("ax must be an Axes of matplotlib, or several")
    with mpl.rc_context(LITERAL_TEXT), theme.matching(axes[0]):
        panels = plan(data, options)
        # A path in space needs 3-D axes, and nothing else can use them.
        for index, ax in enumerate(axes):
            panel = next((p for p in panels if p.three_d == (ax.name == "3d")), None)
            if panel is None:
                raise InputError(f"this figure has no panel left for axes {index + 1} ({ax.name})")
            panels.remove(panel)
            panel.draw(ax)
            if options.letters:
                decoration.letter(ax, index)
            if index == 0:
                pieces = layout.caption_pieces(data, panel.notes, options)
                decoration.heading(ax, pieces, title_of(data, options))
            elif options.caption:
                decoration.heading(ax, panel.notes)
    return target
