"""[ftle] and [sali], which follow tangent vectors over a finite time."""

import numpy as np
import pytest
import xarray as xr
from jobs import builtin, equations, example, table
from pytest import approx
from scipy.linalg import expm

GYRE = example("double-gyre").partition("[sweep]")[0] + table("initial", x=1.77, y=0.25)


def stretch(jacobian, duration):
    return np.log(np.linalg.norm(jacobian, 2)) / abs(duration)


def test_the_double_gyre_has_its_known_exponent(run_job, cli):
    path = run_job(GYRE + table("ftle", duration=15))
    assert xr.load_dataset(path).ftle.item() == approx(0.3059868, abs=1e-7)
    cli("verify", path)


@pytest.mark.parametrize("duration", [3, -3])
def test_a_shear_stretches_by_its_largest_singular_value(solve, duration):
    job = equations("x' = -x + 50*y\ny' = -2*y + 0.01*z\nz' = 0.3*z") + table("initial", x=1e3, z=1)
    matrix = np.array([[-1, 50, 0], [0, -2, 0.01], [0, 0, 0.3]])
    result = solve(job + table("ftle", duration=duration))
    assert result.ftle.item() == approx(stretch(expm(matrix * duration), duration), 1e-8)


@pytest.mark.parametrize("rate", [2, -2])
def test_a_stretch_may_pass_the_range_of_a_double(solve, rate):
    job = equations("x' = a*x\ny' = (a - 1)*y") + table("parameters", a=rate)
    assert solve(job + table("ftle", duration=2000)).ftle.item() == approx(rate, 1e-8)


def test_a_map_multiplies_its_jacobians(solve):
    x, y, jacobian = 0.1, 0.2, np.eye(2)
    job = builtin("henon") + table("initial", x=x, y=y) + table("ftle", duration=12)
    for _ in range(12):
        jacobian = np.array([[-2.8 * x, 1], [0.3, 0]]) @ jacobian
        x, y = 1 - 1.4 * x**2 + y, 0.3 * x
    assert solve(job).ftle.item() == approx(stretch(jacobian, 12), 1e-12)


@pytest.mark.thorough
@pytest.mark.parametrize("model", ["impact-pendulum", "stick-slip", "chua", "triple-pendulum"])
def test_it_agrees_with_differences_of_the_flow_map(solve, model):
    job = builtin(model) + table("integrator", tolerance=1e-13)
    orbit = solve(job + table("trajectory", transient=1.3, duration=1, samples=2))
    states = [name.removeprefix("trajectory_") for name in orbit if name.startswith("trajectory_")]
    states = states[: {"chua": 3, "triple-pendulum": 6}.get(model, 2)]
    start = np.array([orbit[f"trajectory_{name}"].values[0] for name in states]) + 0.01
    step, duration = 1e-7, 2 if model == "triple-pendulum" else 12
    moved = start + step * np.vstack([np.eye(len(start)), -np.eye(len(start))])
    rows = "\n".join(",".join(map(str, row)) for row in [states, *moved.tolist()])
    points = f"[points]\ncsv = '''{rows}'''\n"
    result = solve(
        job
        + points
        + table("ftle", duration=duration)
        + table("trajectory", duration=duration, samples=2)
    )
    plus, minus = np.split(
        np.array([result[f"trajectory_{name}"].values[:, -1] for name in states]), 2, axis=1
    )
    assert result.ftle.mean().item() == approx(stretch((plus - minus) / (2 * step), duration), 1e-4)


def test_sali_tells_a_torus_from_chaos(run_job, cli):
    path = run_job(builtin("henon-heiles") + "[sweep]\ny = [0.1, -0.25]\n[sali]\n")
    result = xr.load_dataset(path, decode_timedelta=False)
    assert 0.05 < result.sali.values[0] <= np.sqrt(2)
    assert result.sali_time.values[0] == np.inf
    assert 1e-9 < result.sali.values[1] <= 1e-8
    assert 100 < result.sali_time.values[1] < 1000
    cli("verify", path)


@pytest.mark.thorough
@pytest.mark.parametrize(("vectors", "rate"), [(2, 0.1), (3, 0.1 + 0.3)])
def test_the_index_falls_at_the_sum_of_the_gaps_between_exponents(solve, vectors, rate):
    job = equations("x' = 0.1*x\ny' = 0*y\nz' = -0.2*z")
    index = [
        solve(job + table("sali", vectors=vectors, duration=time, threshold=1e-200)).sali.item()
        for time in (100, 150)
    ]
    assert np.log(index[0] / index[1]) / 50 == approx(rate, 1e-6)


@pytest.mark.thorough
def test_a_torus_of_a_plane_map_aligns_only_as_a_power_of_time(solve):
    job = builtin("kicked-rotor", K=1) + "[sweep]\nx = [2.5, 0.01]\n"
    regular, chaotic = solve(job + table("sali", duration=500)).sali_time.values
    assert regular == np.inf
    assert chaotic < 300


@pytest.mark.thorough
def test_only_the_directions_that_a_constraint_leaves_free_count(solve):
    # Lengths across the unit circle grow far faster than those along it.
    rates = "x' = -y^2*x + 3*x*(x^2 + y^2 - 1)\ny' = y*x^2 + 3*y*(x^2 + y^2 - 1)"
    job = equations(rates, constraints=["x^2 + y^2 = 1"]) + table("initial", x=0.8, y=0.6)
    # The tangent of the angle grows as exp(t).
    slope = 0.75
    stretched = np.e * (1 + slope**2) / (1 + (np.e * slope) ** 2)
    assert solve(job + table("ftle", duration=1)).ftle.item() == approx(np.log(stretched), 1e-6)
