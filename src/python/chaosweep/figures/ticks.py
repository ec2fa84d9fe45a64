"""Ticks in multiples of pi, for angles."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count

from matplotlib.axis import Axis
from matplotlib.ticker import AutoLocator, ScalarFormatter

_FINEST = 12
_MOST_INTERVALS = 6
_FEWEST_TICKS = 3


def use_multiples_of_pi(axis: Axis) -> None:
    """Tick an angle in multiples of pi, or in decimals while its range is too short for that."""
    axis.set_major_locator(_PiLocator())
    axis.set_major_formatter(_PiFormatter())


def _steps() -> Iterator[Fraction]:
    yield from (Fraction(1, denominator) for denominator in (_FINEST, 6, 4, 2))
    for power in count():
        yield from (Fraction(digit * 10**power) for digit in (1, 2, 4))


def _multiples(low: float, high: float) -> list[float]:
    low, high = sorted((low / math.pi, high / math.pi))
    step = next(step for step in _steps() if high - low <= _MOST_INTERVALS * step)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    ticks = [float(index * step) * math.pi for index in range(first, last + 1)]
    return ticks if len(ticks) >= _FEWEST_TICKS else []


class _PiLocator(AutoLocator):
    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        return _multiples(vmin, vmax) or super().tick_values(vmin, vmax)


class _PiFormatter(ScalarFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        if not self._in_multiples():
            return super().__call__(x, pos)
        multiple = Fraction(round(x / math.pi * _FINEST), _FINEST)
        if multiple == 0:
            return "0"
        sign = "−" if multiple < 0 else ""
        factor = "" if abs(multiple.numerator) == 1 else abs(multiple.numerator)
        divisor = "" if multiple.denominator == 1 else f"/{multiple.denominator}"
        return f"{sign}{factor}π{divisor}"

    def get_offset(self) -> str:
        return "" if self._in_multiples() else super().get_offset()

    def _in_multiples(self) -> bool:
        return self.axis is not None and bool(_multiples(*self.axis.get_view_interval()))
