"""Builds jobs with [continuation], and reads their results."""

import numpy as np
from jobs import axis

KINDS = {"fold": 1, "doubling": 2, "torus": 3, "branch point": 4, "hopf": 5}
ENDS = {"range": 1, "known": 2, "growing period": 3, "lost": 4, "grazing": 5, "continuum": 7}


def over(name, first, last, points=100, tables=""):
    return f"\n[sweep]\n{axis(name, first, last, points)}{tables}\n[continuation]\n"


def specials(result, kind, period=None, stable=None):
    """The parameter's values at the special points of a kind, in rising order."""
    chosen = result.special_kind == KINDS[kind]
    if period is not None:
        chosen &= result.special_period == period
    if stable is not None:
        chosen &= (result.special_unstable == 0) == stable
    return sorted(result[f"special_{result.branch.along}"].values[chosen.values].tolist())


def ends(result, why):
    """The samples at which branches end for a reason."""
    numbers, sides = np.nonzero(result.branch_end.values == ENDS[why])
    rows = [
        np.flatnonzero(result.branch.values == n)[-s] for n, s in zip(numbers, sides, strict=True)
    ]
    return result.isel(branch_sample=rows)


def covered(result):
    """Whether stable branches pass through all but 2% of the sweep's cycles, which are many."""
    cycles = float(result.continuation_cycles)
    return cycles > 20 and float(result.continuation_missed) < 0.02 * cycles


def is_among(wanted, values, times=1):
    return np.count_nonzero(np.abs(np.array(values) - wanted) < 1e-6) == times
