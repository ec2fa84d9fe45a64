"""Curves of special points over two parameters."""

import numpy as np
import pytest
import xarray as xr
from jobs import axis, builtin, equations, pendulum, table
from pytest import approx
from skeletons import KINDS, over


def of_kind(result, kind, period):
    chosen = (result.curve_kind == KINDS[kind]) & (result.curve_period == period)
    return result.isel(curve_sample=chosen.values)


def test_the_pendulums_first_doubling_over_drive_and_damping(run_job, cli):
    path = run_job(
        pendulum() + over("q", 0.45, 0.6, 9, axis("F_d", 0.9, 1.3, 40)) + "max_period = 1"
    )
    curves = of_kind(xr.load_dataset(path, decode_timedelta=False), "doubling", 1)
    for drive, damping in ((0.9796364, 0.45), (1.2436820, 0.6)):
        assert np.hypot(curves.curve_F_d - drive, curves.curve_q - damping).min() < 1e-6
    cli("verify", path)


def test_the_henon_maps_folds_and_doublings(solve):
    job = builtin("henon") + over("b", 0.05, 0.5, 20, axis("a", -0.3, 1.2, 40))
    result = solve(job + "max_period = 2")
    for kind, period, formula in (
        ("fold", 1, lambda b: -((1 - b) ** 2) / 4),
        ("doubling", 1, lambda b: 3 * (1 - b) ** 2 / 4),
        ("doubling", 2, lambda b: (5 * b**2 - 6 * b + 5) / 4),
    ):
        curve = of_kind(result, kind, period)
        assert len(set(curve.curve.values)) == 1
        assert [curve.curve_b.min(), curve.curve_b.max()] == approx([0.05, 0.5])
        assert curve.curve_a.values == approx(formula(curve.curve_b.values), abs=1e-6)


@pytest.mark.thorough
def test_the_brusselators_hopf_curve(solve):
    model = equations("x' = a - (b + 1)*x + x^2*y\ny' = b*x - x^2*y") + table("initial", x=1, y=1)
    result = solve(model + over("a", 0.5, 2, 20, axis("b", 1, 6, 20)))
    assert set(result.curve_kind.values) == {KINDS["hopf"]}
    assert result.curve_b.values == approx(1 + result.curve_a.values**2, abs=1e-6)
    assert [result.curve_a.min(), result.curve_a.max()] == approx([0.5, 2])


@pytest.mark.thorough
def test_a_curve_of_folds_passes_its_cusp(solve):
    result = solve(equations("x' = a + b*x - x^3") + over("b", -1, 2, 20, axis("a", -2, 2, 20)))
    assert result.sizes["curve_number"] == 1
    assert result.curve_b.values == approx(3 * result.curve_x.values**2, abs=1e-6)
    assert [result.curve_x.min(), result.curve_x.max()] == approx(
        np.sqrt(2 / 3) * np.array([-1, 1])
    )


@pytest.mark.thorough
def test_the_torus_and_branch_point_curves_of_a_delayed_logistic_map(solve):
    model = equations("x[n+1] = r*x[n]*(1 - e*x[n] - x[n-1])") + table("initial", x=0.3)
    result = solve(model + over("e", 0, 0.5, 20, axis("r", 0.5, 2.8, 40)) + "max_period = 1")
    torus = of_kind(result, "torus", 1)
    assert torus.sizes["curve_sample"] > 10
    assert torus.curve_r.values == approx(2 + torus.curve_e.values, abs=1e-6)
    crossing = of_kind(result, "branch point", 1)
    assert crossing.sizes["curve_sample"] > 10
    assert crossing.curve_r.values == approx(1, abs=1e-6)
