"""A panel is a pair of axes that is not yet drawn. This module plans a field's panels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from chaosweep.figures import maps, selection, text, theme
from chaosweep.figures.caption import slice_values
from chaosweep.figures.curves import Member, draw_curves
from chaosweep.figures.decoration import Entry
from chaosweep.figures.fields import Field
from chaosweep.figures.options import Options
from chaosweep.figures.readout import draw_readout, field_rows

# An axis this short, beside a longer one, reads better as a family of curves than as a map.
MOST_FAMILY_MEMBERS = 6


@dataclass(frozen=True)
class Frame:
    """What a panel's axes mean, so that another analysis can draw over it."""

    # A swept name, and another or a variable.
    x: str
    y: str
    # The slices of the sweep that it shows.
    slices: Sequence[xr.Dataset]
    # Whether its colours have meanings already.
    coloured: bool = True


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Axes], None]
    # Height over width.
    aspect: float
    # The horizontal axis of a "strip": a wide panel that is stacked with others on that axis.
    # None for a "box": a nearly square panel, such as a map.
    along: str | None = None
    # The slice that the panel shows.
    notes: tuple[str, ...] = ()
    three_d: bool = False
    # The legend to draw if this panel comes first, because --panel left out the one that has it.
    key: Sequence[Entry] = ()
    frame: Frame | None = None


def field_panels(
    data: xr.Dataset, field: Field, options: Options, axes: Sequence[str] | None = None
) -> list[Panel]:
    """Draw a field over the given axes, or over the best two, at the middle of the others."""
    axes = selection.choose_axes(data, options, 2) if axes is None else axes
    data = selection.middle_slice(data, axes)
    if not axes:
        return [readout_panel(data, [field])]
    if axes[0] == "point":
        return _point_panels(data, field, options)
    if len(axes) == 1:
        return [curve_panel(data, field, axes[0], None, options)]
    short, long = sorted(axes, key=lambda name: data.sizes[name])
    is_family = data.sizes[short] <= MOST_FAMILY_MEMBERS and data.sizes[long] > data.sizes[short]
    if is_family and not (field.shaded_by or field.scale in ("period", "label") or options.y):
        return [curve_panel(data, field, long, short, options)]
    draw = partial(maps.draw_map, field=field, x=axes[0], y=axes[1], options=options)
    return [
        Panel(
            partial(draw, data=part),
            0.9,
            notes=slice_values(part),
            frame=Frame(axes[0], axes[1], [part]),
        )
        for part in selection.directions(data)
    ]


def readout_panel(data: xr.Dataset, fields: Sequence[Field]) -> Panel:
    """The values at a single point, as a table."""
    rows = [
        row
        for part in selection.directions(data)
        for field in fields
        for row in field_rows(part, field)
    ]
    draw = partial(draw_readout, rows=rows)
    return Panel(draw, 0.07 * len(rows) + 0.03, along="", notes=slice_values(data))


def curve_panel(
    data: xr.Dataset,
    field: Field,
    x: str,
    family: str | None,
    options: Options,
    colours: Sequence[str] = (),
) -> Panel:
    """A field along `x`: a curve for each direction, and for each value of the axis `family`."""
    parts = [data.isel({family: at}) for at in range(data.sizes[family])] if family else [data]
    # Whether the theory says that the family's axis changes nothing.
    shared = bool(family and field.theories) and all(
        np.array_equal(part[name], parts[0][name], equal_nan=True)
        for name in field.theories
        for part in parts[1:]
    )
    members = []
    colours = colours or theme.lines()
    for index, part in enumerate(parts):
        names = [text.member_label(part, family, float(part[family]))] if family else []
        repeats = index > 0 and shared
        ways = selection.directions(part)
        for way, followed in enumerate(ways):
            both = len(ways) > 1
            direction = [f"followed {text.plain(followed['direction'].item())}"] if both else []
            members.append(
                Member(
                    followed,
                    ", ".join(names + direction),
                    colours[(index if family else way) % len(colours)],
                    marker="^v"[way] if both else "osD^vP"[index],
                    dashes="--" if way or repeats else "-",
                    weight=1.7 if shared and index == 0 else 1,
                    with_theory=way == 0 and not repeats,
                )
            )
    draw = partial(draw_curves, members=members, field=field, x=x, options=options)
    frame = Frame(x, field.variable, parts, coloured=len(members) > 1)
    return Panel(draw, 0.55, along=x, notes=slice_values(data), frame=frame)


def _point_panels(data: xr.Dataset, field: Field, options: Options) -> list[Panel]:
    names = maps.scatter_names(data, options)
    shown, notes = selection.thin_points(data, maps.MOST_MARKERS)
    if len(names) == 1:
        read = [field.variable, field.error, *field.theories, field.shaded_by]
        line = selection.line_up(shown, names[0], read)
        panel = curve_panel(line, field, names[0], None, options)
        return [replace(panel, notes=panel.notes + notes)]
    draw = partial(maps.draw_scatter, field=field, x=names[0], y=names[1], options=options)
    return [
        Panel(partial(draw, data=part), 0.9, notes=slice_values(part) + notes)
        for part in selection.directions(shown)
    ]
