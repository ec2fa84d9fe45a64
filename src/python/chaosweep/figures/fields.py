"""A field is what one analysis says about each point of the sweep: a code and a value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from dataclasses import field as default
from typing import Literal

import numpy as np
import xarray as xr

from chaosweep.constants import constant
from chaosweep.figures import palette, text, theme
from chaosweep.figures.decoration import is_angle
from chaosweep.figures.palette import Category, Codes, Reals
from chaosweep.result import table

Scale = Literal["linear", "log", "diverging", "period"]


@dataclass(frozen=True)
class Field:
    """A cell with the code VALUE is coloured by its value, and any other by its category."""

    variable: str
    label: str
    read: Callable[[xr.Dataset], tuple[Codes, Reals]]
    scale: Scale = "linear"
    angle: bool = False
    categories: Mapping[int, Category] = default(default_factory=dict)
    # Whether the value darkens a labelled cell, as the capture time does a basin.
    shaded: bool = False
    # The variable with the value's standard error, and those with its closed forms.
    error: str | None = None
    theories: tuple[str, ...] = ()

    def category(self, code: int) -> Category:
        category = self.categories.get(code) or palette.SPECIAL[code]
        return category if code >= 0 else replace(category, colour=theme.adapted(category.colour))


def cells(data: xr.Dataset, variable: str) -> Reals:
    """A variable at every remaining point of the sweep, in the order of the sweep's axes."""
    array, status = data[variable], data["status"]
    if array.dims != status.dims:
        array = array.broadcast_like(status).transpose(*status.dims)
    return np.asarray(array.values, dtype=np.float64)


def real_field(data: xr.Dataset, variable: str, label: str, scale: Scale = "linear") -> Field:
    def read(block: xr.Dataset) -> tuple[Codes, Reals]:
        values = cells(block, variable)
        codes = np.where(np.isposinf(values), palette.NEVER, palette.VALUE)
        missing = np.isnan(values) | np.isneginf(values)
        if missing.any():
            why = palette.failure_codes(block["status"].values, palette.NO_VALUE)
            codes = np.where(missing, why, codes)
        return codes, np.where(codes == palette.VALUE, values, np.nan)

    return Field(
        variable,
        text.with_units(label, text.units(data, variable)),
        read,
        scale,
        angle=is_angle(data, variable),
    )


def never(data: xr.Dataset, analysis: str) -> dict[int, Category]:
    """The category of the orbits that outlast the duration, which its label states."""
    duration = table(data, analysis).get("duration")
    if duration is None:
        return {}
    value = constant(duration)
    unit = text.units(data, f"{analysis}_time")
    shown = text.plain(duration) if value is None else f"{text.numeral(value)} {unit}".strip()
    return {palette.NEVER: Category(f"never within {shown}", palette.SPECIAL[palette.NEVER].colour)}


def exit_field(data: xr.Dataset) -> Field:
    """Which condition ended each orbit, shaded by when."""
    times = real_field(data, "escape_time", "escape time", "log")
    conditions = table(data, "escape").get("when", [])
    if isinstance(conditions, str):
        conditions = [conditions]

    def read(block: xr.Dataset) -> tuple[Codes, Reals]:
        codes, values = times.read(block)
        exits = cells(block, "exit").astype(np.int64)
        return np.where(exits >= 0, exits, codes), values

    categories = {
        index: Category(text.plain(condition), palette.distinct(index))
        for index, condition in enumerate(conditions)
    }
    return Field(
        "exit", times.label, read, "log", categories=categories | never(data, "escape"), shaded=True
    )


def period_field(data: xr.Dataset, *, as_labels: bool) -> Field:
    """The period: a label on a map, where the long ones share a colour, and a value on a curve."""
    longest = len(palette.DISTINCT) - 1

    def read(block: xr.Dataset) -> tuple[Codes, Reals]:
        periods = cells(block, "period")
        labels = np.minimum(periods, longest + 1).astype(np.int64)
        if not as_labels:
            labels = np.where(labels > 0, palette.VALUE, labels)
        why = palette.failure_codes(block["status"].values, palette.FAILED)
        return np.where(periods < 0, why, labels), np.where(periods > 0, periods, np.nan)

    categories = {
        n: Category(f"period {n}", palette.distinct(n - 1)) for n in range(1, longest + 1)
    }
    categories[longest + 1] = Category(f"period > {longest}", palette.distinct(longest))
    categories[0] = Category("no period", theme.adapted("#1c1c2e"))
    return Field("period", "period", read, "period", categories=categories)
