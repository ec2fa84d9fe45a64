"""Spectra, and the diagram of return times."""

import numpy as np
import pytest
from jobs import axis, builtin, pendulum, table
from pytest import approx

import chaosweep


@pytest.mark.parametrize("points", [3, 40])
def test_a_waterfall_is_curves_for_a_few_points_and_an_image_for_many(run_job, points):
    job = pendulum() + "[sweep]\n" + axis("F_d", 0.9, 1.07, points) + "[spectrum]\n"
    with chaosweep.open(run_job(job)) as data:
        axes = chaosweep.plot(data)
        assert (len(axes.lines), len(axes.collections)) == ((3, 0) if points == 3 else (0, 1))
        (line,) = chaosweep.plot(data, at={"F_d": 1.07}).lines
    frequencies, amplitudes = line.get_data()
    assert frequencies[np.nanargmax(amplitudes)] == approx(1)


def test_a_diagram_can_show_return_times(run_job):
    job = builtin("rossler") + "[sweep]\n" + axis("c", 2.5, 4, 16) + table("bifurcation", samples=8)
    with chaosweep.open(run_job(job)) as data:
        axes = chaosweep.plot(data, variable="return_time")
    assert axes.get_ylabel() == "return time"
    assert axes.get_ylim() == approx((5.8, 5.8), abs=1)
