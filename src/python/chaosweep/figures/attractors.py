"""The attractors of [basins], as a legend names them."""

import math
from fractions import Fraction

import numpy as np
import xarray as xr

from chaosweep.figures import palette, text
from chaosweep.figures.names import position_of
from chaosweep.figures.palette import Category, Reals

_REST, _CYCLE, _TORUS, _CHAOS = range(4)


def _by_slice(data: xr.Dataset, variable: str) -> Reals:
    """A column of the attractor table, as (slice, attractor)."""
    values = np.asarray(data[variable].values, dtype=np.float64)
    return values.reshape(-1, data.sizes["attractor"])


def attractor_categories(data: xr.Dataset) -> dict[int, Category]:
    """The label and the colour of each attractor, by its number."""
    count = data.sizes.get("attractor", 0)
    if count == 0:
        return {}
    fractions = np.nan_to_num(_by_slice(data, "attractor_fraction"))
    # While there are enough colour-blind-safe colours, an attractor has one in all slices.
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
    cycle = f"period {period}" if period > 0 else "long period"
    names = {_REST: "rest", _CYCLE: cycle, _TORUS: "quasi-periodic", _CHAOS: "chaotic"}
    return names.get(kind, "attractor")


def _position(data: xr.Dataset, where: tuple[int, int]) -> str:
    """Where a rest point is, since nothing else tells two of them apart."""
    states = [name for name in str(data.attrs["states"]).split() if position_of(name) == name]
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
