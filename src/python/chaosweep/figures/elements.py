"""Indexed states, as figures see them: a few elements, each like a state of its own."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import xarray as xr

from chaosweep.constants import number
from chaosweep.errors import InputError
from chaosweep.figures.options import Options
from chaosweep.result import words

# The variables that had an index are kept under this prefix.
WHOLE = "whole_"
_SHOWN = 3
# The prefixes of variables that hold states.
_HOLDERS = ("trajectory", "section", "attractor", "branch", "floquet")

Place = tuple[int, ...]


def with_elements(result: xr.Dataset, options: Options) -> tuple[xr.Dataset, Options]:
    """The result with `NAME[2]` in place of `NAME(i)`, and the options with `at` applied.

    An array gives the element that `at` picks or else its first few, and all that an option or an
    axis names.
    """
    indices = words(result, "indices")
    if not indices:
        return result, options
    picked = {k: _index(result, k, v) for k, v in options.at.items() if k in indices}
    named = [*options.variables, options.x or "", options.y or "", *map(str, result.variables)]
    asked = [
        tuple(map(int, found[1].split(",")))
        for name in named
        if (found := re.search(r"\[(\d+(?:, ?\d+)*)\]$", name))
    ]
    data = result.copy()
    elements: dict[str, list[str]] = {}
    for name, variable in result.variables.items():
        own = [str(dimension) for dimension in variable.dims if dimension in indices]
        if not own or name in indices:
            continue
        for place in _places(result, own, picked, asked):
            subscript = f"[{','.join(map(str, place))}]"
            element = variable.isel(dict(zip(own, place, strict=True)))
            if "of" in element.attrs:
                element.attrs = element.attrs | {"of": element.attrs["of"] + subscript}
            data[f"{name}{subscript}"] = element
            elements.setdefault(str(name), []).append(subscript)
        data = data.drop_vars([name])
        data[f"{WHOLE}{name}"] = xr.Variable.copy(variable, deep=False)
        data.variables[f"{WHOLE}{name}"].attrs = {}

    def spelled_out(name: str) -> list[str]:
        holders = (f"{prefix}_{name}" for prefix in _HOLDERS)
        subscripts = next((elements[each] for each in holders if each in elements), [""])
        return [name + subscript for subscript in subscripts]

    for attribute in ("states", "angles"):
        data.attrs[attribute] = " ".join(
            e for n in words(result, attribute) for e in spelled_out(n)
        )
    data.attrs["picked_element"] = bool(picked)
    return data, replace(options, at={k: v for k, v in options.at.items() if k not in picked})


def whole(data: xr.Dataset, variable: str) -> xr.DataArray:
    """The variable, with all its elements if it has an index."""
    return data[variable if variable in data else WHOLE + variable]


def rows(data: xr.Dataset) -> list[str]:
    """The arrays of a trajectory that have one index, and more elements than are shown singly."""
    prefix = f"{WHOLE}trajectory_"
    indices = words(data, "indices")
    return [
        str(name).removeprefix(prefix)
        for name, variable in data.data_vars.items()
        if str(name).startswith(prefix)
        and len(own := [dimension for dimension in variable.dims if dimension in indices]) == 1
        and data.sizes[own[0]] > _SHOWN
        and not data.attrs["picked_element"]
    ]


def _index(data: xr.Dataset, name: str, text: float | str) -> int:
    value = number(text, name)
    if value not in range(data.sizes[name]):
        raise InputError(
            f"{name} = {value:g} is no value of the index, which runs from 0 to "
            f"{data.sizes[name] - 1}"
        )
    return int(value)


def _places(
    data: xr.Dataset, indices: list[str], picked: dict[str, int], asked: list[Place]
) -> Iterator[Place]:
    sizes = [data.sizes[name] for name in indices]
    ranges = [[picked[n]] if n in picked else range(data.sizes[n]) for n in indices]
    inside = (
        place
        for place in asked
        if len(place) == len(sizes) and all(k < size for k, size in zip(place, sizes, strict=True))
    )
    return iter(dict.fromkeys([*islice(product(*ranges), _SHOWN), *inside]))
