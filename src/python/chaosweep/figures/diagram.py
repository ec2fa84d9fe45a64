"""The bifurcation diagram, as a density image."""

from collections import Counter

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from chaosweep.figures import decoration, density, palette, selection, text, theme
from chaosweep.figures.blocks import Bins, bin_axis, reduce_field
from chaosweep.figures.colouring import category_entries
from chaosweep.figures.curves import BAND_ALPHA, Member, draw_bands
from chaosweep.figures.fields import real_field
from chaosweep.figures.maps import image_span, show_image
from chaosweep.figures.options import Options, Range
from chaosweep.figures.palette import Codes, Reals

# With fewer values than this, columns would be wide dashes, so the points are drawn as dots.
_FEWEST_COLUMNS = 150
_MOST_COLOURED_STARTS = 4


def draw_diagram(ax: Axes, data: xr.Dataset, x: str, variable: str, options: Options) -> None:
    """Draw a variable's section points against `x`, with all other remaining axes overlaid."""
    data = selection.crop(data, x, options.xlim)
    width, height = decoration.pixels(ax)
    bins = bin_axis(data, x, width)
    heights = options.ylim or density.value_range(data, variable)
    ends = float(bins.edges[0]), float(bins.edges[-1])
    ends = ends if ends[0] < ends[1] else (ends[0] - 0.5, ends[1] + 0.5)
    dense = data.sizes[x] >= _FEWEST_COLUMNS
    solid = bins.regular and dense
    span, count = (image_span(bins), len(bins.centres)) if solid else (ends, width)
    dot = density.dot_pixels(ax) * (1 if dense else 2)

    def columns(part: slice) -> Codes:
        if solid:
            return np.arange(*part.indices(data.sizes[x])) // bins.run
        values = data[x].values[part]
        if bins.log:
            return density.pixel_of(np.log(values), (np.log(span[0]), np.log(span[1])), count)
        return density.pixel_of(values, span, count)

    members = _layers(data, x)
    layers = []
    for member in members:
        counts, totals = np.zeros((height, count)), np.zeros(count)
        for block, piece in density.pieces(member.data, variable):
            values = piece[variable].transpose(x, ...).values
            values = values.reshape(len(values), -1)
            place = columns(block[x])
            density.add_counts(counts, density.pixel_of(values, heights, height), place[:, None])
            totals += np.bincount(place.clip(0), np.isfinite(values).sum(axis=1), count)
        layers.append(_ink(counts, totals, dot, max(round(dot * count / width), 1)))

    decoration.label_sweep_axis(ax, "x", data, x)
    label = text.section_label(data, variable)
    decoration.label_axis(ax, "y", label, angle=decoration.is_angle(data, variable))
    image = density.print_layers(layers, [member.colour for member in members], options)
    entries: list[decoration.Entry] = [
        (Line2D([], [], color=member.colour, linewidth=1.5), member.label)
        for member in members
        if member.label
    ]
    if entries:
        overlap = "both" if len(entries) == 2 else "several"
        mixed = theme.mixture([member.colour for member in members])
        entries.append((Line2D([], [], color=mixed, linewidth=1.5), overlap))
    entries += _draw_failures(ax, data, variable, bins)
    show_image(ax, image, span, heights)
    _set_view(ax, options.xlim or ends, heights)
    decoration.legend(ax, entries)


def coloured_axis(data: xr.Dataset, x: str) -> str | None:
    """The axis of initial conditions beside `x`, if there is one with few enough to colour."""
    others = [name for name in selection.sweep_axes(data) if name != x]
    few = len(others) == 1 and data.sizes[others[0]] <= _MOST_COLOURED_STARTS
    return others[0] if few and "direction" not in data.dims else None


def _set_view(ax: Axes, across: Range, up: Range) -> None:
    decoration.set_limits(ax, "x", across)
    decoration.set_limits(ax, "y", up)


def _layers(data: xr.Dataset, x: str) -> list[Member]:
    """The branches with their own colours: the two directions, or a few initial conditions."""
    inks = theme.safe_lines()
    if "direction" in data.dims:
        return [
            Member(part, f"followed {text.plain(part['direction'].item())}", colour)
            for part, colour in zip(selection.directions(data), inks, strict=False)
        ]
    if (name := coloured_axis(data, x)) is None:
        return [Member(data, colour=theme.ink())]
    return [
        Member(data.isel({name: at}), text.member_label(data, name, float(value)), colour)
        for at, (value, colour) in enumerate(zip(data[name].values, inks, strict=False))
    ]


def _ink(counts: Reals, totals: Reals, dot_height: int, dot_width: int) -> Reals:
    """Darkness from the density within each column, whatever the number of samples."""
    covered = density.spread(density.spread(counts, dot_height, 0), dot_width, 1)
    even = np.maximum(density.spread(totals, dot_width, 0), 1) * dot_height / len(counts)
    return density.ink(covered / even)


def _draw_failures(ax: Axes, data: xr.Dataset, variable: str, bins: Bins) -> list[decoration.Entry]:
    """Tint the columns with failed orbits: fully if all failed, or else only at the bottom."""
    last = data.isel(sample=-1)
    field = real_field(last, variable, "")
    others = [str(name) for name in last["status"].dims if name != bins.name]
    unit = np.zeros(0)
    overlaid = [Bins(name, -(-last.sizes[name] // 16), unit, unit, False, True) for name in others]
    reduced = reduce_field(last, field, [bins, *overlaid])
    codes = reduced.codes.reshape(len(bins.centres), -1)
    worst, some_sound = codes.min(axis=1), (codes == palette.VALUE).any(axis=1)
    draw_bands(ax, field, bins, np.where(some_sound, palette.VALUE, worst))
    draw_bands(ax, field, bins, np.where(some_sound, worst, palette.VALUE), (0, 0.03))
    return category_entries(field, Counter(reduced.counts), BAND_ALPHA)
