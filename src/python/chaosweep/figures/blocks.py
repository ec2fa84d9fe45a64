"""Reducing a grid to the pixels of an image, a block at a time, so that memory stays bounded."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import xarray as xr

from chaosweep.figures import palette
from chaosweep.figures.decoration import is_log
from chaosweep.figures.fields import Field
from chaosweep.figures.palette import Codes, Reals

# 16 MB of reals; the temporaries of a block come to about ten times that.
BLOCK_CELLS = 2**21


@dataclass(frozen=True)
class Bins:
    """A rising axis, cut into runs of `run` neighbouring values."""

    name: str
    run: int
    centres: Reals
    edges: Reals
    log: bool
    regular: bool


@dataclass(frozen=True)
class Reduced:
    """A field with one cell for each bin."""

    codes: Codes
    mean: Reals
    low: Reals
    high: Reals
    counts: Counter[int]  # of each code, over the whole grid


def bin_axis(data: xr.Dataset, name: str, most: int) -> Bins:
    values = data[name].values
    size, log = len(values), is_log(data, name)
    run = math.ceil(size / most)
    starts = np.arange(0, size, run)

    def scaled(index: Codes) -> Reals:
        picked = np.asarray(values[index], dtype=np.float64)
        return np.log10(picked) if log else picked

    first, second, before, last = scaled(np.array([0, 1, -2, -1]))
    step = (last - first) / (size - 1)
    regular = step > 0 and np.allclose(scaled(starts) - first, starts * step, 0, 1e-3 * step)
    inner = (scaled(starts[1:] - 1) + scaled(starts[1:])) / 2
    edges = np.concatenate([[first - (second - first) / 2], inner, [last + (last - before) / 2]])
    centres = np.asarray(values[_middles(size, run)], dtype=np.float64)
    return Bins(name, run, centres, 10**edges if log else edges, log, bool(regular))


def blocks(
    sizes: Mapping[str, int], multiples: Mapping[str, int] | None = None
) -> Iterator[dict[str, slice]]:
    """Tile the dimensions with blocks of about BLOCK_CELLS, whose sides are whole multiples."""
    least = {name: (multiples or {}).get(name, 1) for name in sizes}
    sides = dict(least)
    # The last dimensions are contiguous in the file, so they are filled first.
    for name in reversed(list(sizes)):
        room = max(BLOCK_CELLS // math.prod(sides.values()), 1)
        sides[name] = min(room, max(math.ceil(sizes[name] / least[name]), 1)) * least[name]
    for corner in product(*(range(0, sizes[name], sides[name]) for name in sizes)):
        yield {name: slice(at, at + sides[name]) for name, at in zip(sizes, corner, strict=True)}


def reduce_field(data: xr.Dataset, field: Field, bins: Sequence[Bins]) -> Reduced:
    """Reduce a field to the bins, whose order becomes that of the arrays' axes.

    A bin takes the code of its middle cell. A majority would do for smooth boundaries, but it
    erases the smaller basin wherever two are finely mixed. Values are averaged, on a log scale
    geometrically.
    """
    runs = {axis.name: axis.run for axis in bins}
    sizes = {str(name): size for name, size in data["status"].sizes.items()}
    shape = [math.ceil(size / runs[name]) for name, size in sizes.items()]
    codes, rarest = np.empty(shape, np.int64), np.empty(shape, np.int64)
    mean, low, high = np.empty(shape), np.empty(shape), np.empty(shape)
    counts: Counter[int] = Counter()
    steps = [runs[name] for name in sizes]

    for block in blocks(sizes, runs):
        block_codes, values = field.read(data.isel(block))
        where = tuple(
            slice(part.start // runs[name], part.stop // runs[name]) for name, part in block.items()
        )
        counts.update(count_codes(block_codes))
        middles = (_middles(size, run) for size, run in zip(values.shape, steps, strict=True))
        codes[where] = block_codes[np.ix_(*middles)]
        rarest[where] = _fold(np.minimum, block_codes, steps)
        low[where], high[where] = _fold(np.fmin, values, steps), _fold(np.fmax, values, steps)
        mean[where] = _mean(values, steps, geometric=field.scale == "log")

    # A rare kind of failure may be in no bin's middle cell. It then takes the bins that hold it.
    for code in counts:
        if code < palette.VALUE and not (codes == code).any():
            codes[rarest == code] = code
    order = [list(sizes).index(axis.name) for axis in bins]
    mean, low, high = (array.transpose(order) for array in (mean, low, high))
    return Reduced(codes.transpose(order), mean, low, high, counts)


def count_codes(codes: Codes) -> Counter[int]:
    tally = np.bincount(codes.ravel() - palette.LOWEST_CODE)
    return Counter({int(at) + palette.LOWEST_CODE: int(tally[at]) for at in np.flatnonzero(tally)})


def _middles(size: int, run: int) -> Codes:
    return np.minimum(np.arange(0, size, run) + run // 2, size - 1)


def _fold(operation: np.ufunc, array: Reals | Codes, runs: Sequence[int]) -> Reals | Codes:
    for axis, run in enumerate(runs):
        if run > 1:
            array = operation.reduceat(array, np.arange(0, array.shape[axis], run), axis=axis)
    return array


def _mean(values: Reals, runs: Sequence[int], *, geometric: bool) -> Reals:
    if max(runs) == 1:
        return values
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = np.log(values) if geometric else values
        known = np.isfinite(terms)
        total = _fold(np.add, np.where(known, terms, 0.0), runs)
        mean = total / _fold(np.add, known.astype(np.float64), runs)
    return np.asarray(np.exp(mean) if geometric else mean, dtype=np.float64)
