"""The branches, special points and curves of [continuation], as lines and markers."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from chaosweep.figures import theme
from chaosweep.figures.decoration import Entry
from chaosweep.figures.palette import Reals

Mask = NDArray[np.bool_]

# By `special_kind`: the name, the marker, and the place of the colour among the theme's.
_KINDS = {
    1: ("fold", "o", 2),
    2: ("period doubling", "^", 4),
    3: ("torus", "D", 3),
    4: ("branch point", "s", 5),
    5: ("Hopf", "P", 1),
}
# The colours of curves over a map, whose own colours these are not. They get a black edge.
_ON_MAPS = {1: "#ffe81a", 2: "white", 3: "#ff4dff", 4: "#00f0f0", 5: "#8cff1a"}
_DASHES = (0, (3.5, 2))
# Among more branches than this, only the major ones stand out.
_FEW_BRANCHES = 12
# The shares of the range over which a branch must be stable to be major, and to get its markers.
_MAJOR_SHARE = 0.02
_MARKED_SHARE = 0.003


def along(data: xr.Dataset) -> str:
    """The parameter along which the branches run."""
    return str(data["branch"].attrs["along"])


def second_parameter(data: xr.Dataset) -> str | None:
    """The other parameter of a job that has curves."""
    return data["branch"].attrs.get("across") or None


def on_slice(data: xr.Dataset) -> Mask:
    """The samples of the branches that lie in a slice of the sweep."""
    other = second_parameter(data)
    if other is None:
        return np.ones(data.sizes["branch_sample"], bool)
    return np.isin(data[f"branch_{other}"].values, data[other].values)


def draw_branches(
    ax: Axes, data: xr.Dataset, heights: Reals, *, wraps: bool = False, colour: str | None = None
) -> list[Entry]:
    """Draw each column of `heights`, which has a row for each sample, against the parameter."""
    x, shown = data[f"branch_{along(data)}"].values, on_slice(data)
    numbers, stable = data["branch"].values, data["branch_unstable"].values == 0
    counts = np.isfinite(heights).sum(axis=1)
    joined = (np.diff(numbers) == 0) & (np.diff(counts) == 0) & shown[1:]
    solid = stable[:-1] & stable[1:]
    shares = _stable_shares(data, x, joined & solid, shown)
    major = shares >= _MAJOR_SHARE
    inks = (colour or theme.line(0), colour or theme.line(1))
    entries: list[Entry] = []
    for chords, label, style in (
        (solid, "stable", {"color": inks[0], "linewidth": 1.0, "zorder": 3.7}),
        (
            ~solid & major[1:],
            "unstable",
            {"color": inks[1], "linewidth": 0.7, "linestyle": _DASHES, "zorder": 3.6},
        ),
        (
            ~solid & ~major[1:],
            "minor",
            {
                "color": inks[1],
                "linewidth": 0.25,
                "linestyle": _DASHES,
                "alpha": 0.35,
                "zorder": 0.9,
            },
        ),
    ):
        points = _polyline(x, heights, joined & chords, wraps=wraps)
        if np.isfinite(points).all(axis=1).any():
            line = Line2D(*points.T, gid=f"{label} branches")
            line.update(style)
            # A minor branch does not widen the view.
            (ax.add_artist if label == "minor" else ax.add_line)(line)
            entries += [(line, label)] * (label != "minor")
    return entries + _draw_special_points(ax, data, x, heights, shown & (shares >= _MARKED_SHARE))


def draw_curves(ax: Axes, data: xr.Dataset, x: str, y: str, *, over_map: bool) -> list[Entry]:
    """A curve is solid where it bounds a stable solution."""
    across, up = data[f"curve_{x}"].values, data[f"curve_{y}"].values[:, None]
    stable = data["curve_unstable"].values == 0
    joined, solid = np.diff(data["curve"].values) == 0, stable[:-1] & stable[1:]
    entries: list[Entry] = []
    for kind, (name, _, colour) in _KINDS.items():
        own = joined & (data["curve_kind"].values[1:] == kind)
        if not own.any():
            continue
        ink = _ON_MAPS[kind] if over_map else theme.safe_lines()[colour]
        halo = [withStroke(linewidth=1.35, foreground="black")] if over_map else []
        points = _polyline(across, up, own & ~solid)
        ax.plot(*points.T, color=ink, linewidth=0.4, linestyle=_DASHES, gid=f"unstable {name}")
        points = _polyline(across, up, own & solid)
        (line,) = ax.plot(
            *points.T, color=ink, linewidth=0.85, path_effects=halo, zorder=3, gid=name
        )
        entries.append((line, name))
    if (joined & ~solid).any():
        sample = Line2D([], [], color=theme.GUIDE, linewidth=0.6, linestyle=_DASHES)
        entries.append((sample, "unstable"))
    return entries


def _stable_shares(data: xr.Dataset, x: Reals, stable_chords: Mask, shown: Mask) -> Reals:
    """For each sample, the share of the range over which its branch is stable.

    It counts as 1 among few branches, and for rest points and period 1.
    """
    numbers = data["branch"].values
    if len(np.unique(numbers[shown])) <= _FEW_BRANCHES:
        return np.ones(len(x))
    place = np.log(np.abs(x)) if data[along(data)].attrs.get("scale") == "log" else x
    widths = np.bincount(numbers[1:], np.abs(np.diff(place)) * stable_chords, numbers[-1] + 1)
    shares: Reals = widths[numbers] / np.ptp(place)
    return np.where(data["branch_period"].values <= 1, 1, shares)


def _draw_special_points(
    ax: Axes, data: xr.Dataset, x: Reals, heights: Reals, shown: Mask
) -> list[Entry]:
    """One that bounds a stable solution is filled. Of more than two heights, the top is marked."""
    if heights.shape[1] > 2:
        heights = np.fmax.reduce(heights, axis=1, keepdims=True)
    samples, kinds = data["special_sample"].values, data["special_kind"].values
    stable = data["special_unstable"].values == 0
    seen = shown[samples] & np.isfinite(heights[samples]).any(axis=1)
    entries: list[Entry] = []
    for kind, (name, marker, colour) in _KINDS.items():
        lines = [
            ax.plot(
                np.repeat(x[rows], heights.shape[1]),
                heights[rows].ravel(),
                marker,
                markersize=3.6 if filled else 2.6,
                markerfacecolor=theme.safe_lines()[colour] if filled else theme.paper(),
                markeredgecolor=theme.ink() if filled else theme.safe_lines()[colour],
                markeredgewidth=0.4 if filled else 0.6,
                zorder=5 + filled,
                gid=name if filled else f"unstable {name}",
            )[0]
            for filled in (True, False)
            if len(rows := samples[seen & (kinds == kind) & (stable == filled)])
        ]
        entries += [(line, name) for line in lines[:1]]
    return entries


def _polyline(x: Reals, heights: Reals, chords: Mask, *, wraps: bool = False) -> Reals:
    """The points of the chosen chords between neighbouring samples, with NaN at each gap."""
    ends = np.flatnonzero(np.diff(chords, prepend=False, append=False))
    pieces = [np.full((1, 2), np.nan)]
    for first, last in list(pairwise(ends))[::2]:
        rows = slice(first, last + 1)
        for column in heights[rows].T:
            if np.isfinite(column).any():
                for y in _turns(column) if wraps else [column]:
                    pieces += [np.column_stack([x[rows], y]), pieces[0]]
    return np.concatenate(pieces)


def _turns(angles: Reals) -> Iterator[Reals]:
    """The part of a wrapped line in each turn, drawn up to the edges at -pi and pi."""
    whole = np.unwrap(angles)
    turns = np.round(whole / math.tau)
    for turn in np.unique(turns):
        near = np.convolve(turns == turn, np.ones(3))[1:-1] > 0
        yield np.where(near, np.clip(whole - turn * math.tau, -math.pi, math.pi), np.nan)
