"""Basins of attraction, with their attractors marked and described."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from chaosweep.figures import decoration, maps, palette, selection, text
from chaosweep.figures.fields import Field, cells
from chaosweep.figures.options import Options
from chaosweep.figures.palette import Category, Codes, Reals
from chaosweep.figures.panels import Panel, field_panels

_REST, _CYCLE, _TORUS, _CHAOS = range(4)
_UNDECIDED, _UNBOUNDED = -1, -2
# Up to this many points, an attractor is marked point by point; past it, as a cloud.
_MOST_RINGED_POINTS = 64


def basin_panels(data: xr.Dataset, options: Options) -> list[Panel]:
    starts = [name for name in selection.sweep_axes(data) if selection.sets_start(data, name)]
    axes = selection.choose_axes(data, options, 2, preferred=starts)
    data = selection.middle_slice(data, axes)
    if "direction" in data.dims:
        # Basins come from their own starts, so both directions hold the same map.
        data = data.isel(direction=0, drop=True)
    field = basin_field(data)
    (panel,) = field_panels(data, field, options, axes)
    names = maps.scatter_names(data, options) if axes == ["point"] else axes
    if len(names) < 2 or any(f"attractor_{name}" not in data for name in names):
        return [panel]
    return [replace(panel, draw=partial(_draw_marked, panel, data, field, names))]


def basin_field(data: xr.Dataset) -> Field:
    def read(block: xr.Dataset) -> tuple[Codes, Reals]:
        basins = cells(block, "basin").astype(np.int64)
        codes = basins
        if (basins < 0).any():
            why = palette.failure_codes(block["status"].values, palette.FAILED)
            codes = np.where(basins < 0, why, basins)
            computed = why != palette.NOT_COMPUTED
            codes = np.where(computed & (basins == _UNDECIDED), palette.UNDECIDED, codes)
            codes = np.where(computed & (basins == _UNBOUNDED), palette.UNBOUNDED, codes)
        return codes, np.where(basins >= 0, cells(block, "capture_time"), np.nan)

    label = text.with_units("capture time", text.units(data, "capture_time"))
    return Field("basin", label, read, "log", categories=_categories(data), shaded=True)


def _by_slice(data: xr.Dataset, variable: str) -> Reals:
    """A column of the attractor table, as (slice, attractor)."""
    values = np.asarray(data[variable].values, dtype=np.float64)
    return values.reshape(-1, data.sizes["attractor"])


def _categories(data: xr.Dataset) -> dict[int, Category]:
    count = data.sizes.get("attractor", 0)
    if count == 0:
        return {}
    fractions = np.nan_to_num(_by_slice(data, "attractor_fraction"))
    # While the safe colours suffice, an attractor keeps its colour from slice to slice.
    by_size = np.argsort(-fractions.sum(axis=0), kind="stable")
    ranks = np.arange(count) if count <= len(palette.DISTINCT) else np.argsort(by_size)
    kinds, periods = _by_slice(data, "attractor_kind"), _by_slice(data, "attractor_period")
    prefix = "attractor_winding_"
    windings = {
        str(name).removeprefix(prefix): _by_slice(data, str(name))
        for name in data.data_vars
        if str(name).startswith(prefix)
    }
    categories = {}
    for number in range(count):
        where = int(fractions[:, number].argmax()), number
        kind = int(kinds[where])
        parts = [_kind_name(kind, int(periods[where]))]
        present = fractions[:, number] > 0
        forms = dict.fromkeys(zip(kinds[present, number], periods[present, number], strict=True))
        if len(forms) > 1:
            names = [_kind_name(int(form), int(period)) for form, period in forms]
            parts[0] = " or ".join(names) if len(names) <= 3 else f"{names[0]} … {names[-1]}"
        if kind == _REST and present.sum() <= 1:
            parts[0] += _position(data, where)
        elif kind != _REST:
            for angle, turns in windings.items():
                of = f" of {text.symbol(data, angle)}" if len(windings) > 1 else ""
                parts.append(f"winding{of} {_winding(turns[where], int(periods[where]))}")
        label = f"{number}: {', '.join(parts)}"
        categories[number] = Category(label, palette.distinct(int(ranks[number])))
    return categories


def _kind_name(kind: int, period: int) -> str:
    names = {_REST: "rest", _CYCLE: f"period {period}", _TORUS: "quasi-periodic", _CHAOS: "chaotic"}
    return names.get(kind, "attractor")


def _position(data: xr.Dataset, where: tuple[int, int]) -> str:
    """Where a rest point is, since nothing else tells two of them apart."""
    states = [name for name in str(data.attrs["states"]).split() if not name.endswith("_dot")]
    if len(states) > 3 or any(f"attractor_{name}" not in data for name in states):
        return ""
    first = data.isel(attractor_sample=0)
    values = [round(_by_slice(first, f"attractor_{name}")[where], 4) for name in states]
    shown = ", ".join(text.numeral(value, 3) for value in values)
    return f" at ({shown})" if len(values) > 1 else f" at {shown}"


def _winding(turns: float, period: int) -> str:
    if not math.isfinite(turns):
        return "unknown"
    sign = "−" if turns < 0 else "+"
    if period > 0 and abs(turns * period - round(turns * period)) < 1e-3:
        size = str(Fraction(abs(round(turns * period)), period))
    else:
        size = f"{abs(turns):.2f}"
    return "0" if size in ("0", "0.00") else sign + size


def _draw_marked(panel: Panel, data: xr.Dataset, field: Field, names: list[str], ax: Axes) -> None:
    panel.draw(ax)
    limits = ax.get_xlim(), ax.get_ylim()
    for number, category in field.categories.items():
        attractor = data.isel(attractor=number)
        x, y = (
            _into_view(data, name, attractor[f"attractor_{name}"].values.ravel(), low)
            for name, (low, _) in zip(names, limits, strict=True)
        )
        known = np.isfinite(x) & np.isfinite(y)
        x, y, gid = x[known], y[known], f"attractor {number}"
        if len(x) > _MOST_RINGED_POINTS:
            ax.scatter(x, y, s=2, c="white", edgecolors="black", linewidths=0.2, gid=gid)
        elif len(x):
            ax.scatter(x, y, s=34, c="white", edgecolors="black", linewidths=0.6, zorder=3)
            ax.scatter(x, y, s=12, c=category.colour, linewidths=0, zorder=4, gid=gid)
    ax.set(xlim=limits[0], ylim=limits[1])


def _into_view(data: xr.Dataset, name: str, values: Reals, low: float) -> Reals:
    """Attractors are stored in [-pi, pi), but the map may show another turn."""
    if not decoration.is_angle(data, name):
        return values
    return np.where(values < low, low + np.mod(values - low, 2 * math.pi), values)
