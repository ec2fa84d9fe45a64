"""Indexed states, with sums and matrices."""

import numpy as np
import pytest
import xarray as xr
from jobs import equations, table, until
from scipy.integrate import solve_ivp

pytestmark = pytest.mark.thorough

LORENZ_96 = (
    equations("x[i]' = (x[i+1] - x[i-2])*x[i-1] - x[i] + 8")
    + table("indices", i=40)
    + table("initial", x="8 + 0.01*(i == 0)")
)


def reference(rates, start, duration):
    return solve_ivp(rates, (0, duration), start, rtol=1e-12, atol=1e-12, method="DOP853").y[:, -1]


def test_lorenz_96_has_its_spectrum(solve):
    result = solve(
        LORENZ_96
        + table("lyapunov", transient=50, duration=1000)
        + table("integrator", tolerance=1e-7)
    )
    exponents = result.lyapunov.values
    assert exponents[0] == pytest.approx(1.68, abs=0.05)
    assert (exponents > 0.02).sum() == 13
    assert exponents.sum() == pytest.approx(-40, 1e-5)
    assert result.kaplan_yorke == pytest.approx(27.1, abs=0.3)


def test_a_ring_of_oscillators_has_its_twisted_states(run_job, solve, cli):
    ring = equations(
        "theta[i]' = sin(theta[i+1] - theta[i]) + sin(theta[i-1] - theta[i])", angles=["theta"]
    )
    job = (
        ring
        + table("indices", i=12)
        + table("points", count=6000, theta=["-pi", "pi"])
        + "[basins]"
    )
    result = solve(job)
    assert result.theta.dims == ("point", "i")
    assert result.attractor_theta.dims == ("attractor", "attractor_sample", "i")
    phases = result.attractor_theta.values[:, 0]
    twists = np.angle(np.exp(1j * (np.roll(phases, -1, 1) - phases))).sum(1) / (2 * np.pi)
    assert np.sort(twists) == pytest.approx([-2, -1, 0, 1, 2], abs=1e-6)
    assert (result.basin >= 0).all()
    cli("verify", run_job(job), "--points", 8)


@pytest.mark.parametrize("weights", ["A[i, j]", "0.3"])
def test_a_network_with_a_lag_is_its_sums_written_out(cli, tmp_path, weights):
    rng = np.random.default_rng(1)
    matrix, frequencies = rng.random((7, 7)).round(3), rng.normal(size=7).round(3)
    np.savetxt(tmp_path / "grid.csv", matrix, delimiter=",", header="weights")
    job = equations(
        f"theta[i]' = w[i] + sum(j, {weights}*sin(theta[j] - theta[i] - 0.4))", angles=["theta"]
    )
    job += (
        table("indices", i="N", j="N")
        + table("initial", theta="0.1*i^2")
        + table("sweep", **{'"w[2]"': [0, 1]})
    )
    job += table("parameters", N=7, w=frequencies.tolist()) + (
        'A = { file = "grid.csv" }' if "A" in weights else ""
    )
    (tmp_path / "job.toml").write_text(job + until(5))
    cli("run", "job.toml")
    (tmp_path / "grid.csv").unlink()
    cli("verify", "job.h5")
    cli("replay", "job.h5", "--at", "w[2]=1", "-o", "one.h5")
    frequencies[2] = 1
    coupling = matrix if "A" in weights else 0.3
    known = reference(
        lambda _, x: frequencies + (coupling * np.sin(x - x[:, None] - 0.4)).sum(1),
        0.1 * np.arange(7) ** 2,
        5,
    )
    assert xr.load_dataset(tmp_path / "job.h5").trajectory_theta.values[1, -1] == pytest.approx(
        known, abs=1e-8
    )
    assert xr.load_dataset(tmp_path / "one.h5").trajectory_theta.values[-1] == pytest.approx(
        known, abs=1e-8
    )


def test_a_line_for_one_element_overrides_the_general_one(solve):
    lines = "stretch[i] = x[i+1] - x[i]\nx[i]'' = stretch[i] - stretch[i-1]\n"
    lines += "x[0]'' = 0\n2*x[N-1]'' = -stretch[N-2]"
    job = (
        equations(lines)
        + table("indices", i="N")
        + table("parameters", N=4)
        + table("observables", e="x[i]'^2")
    )
    result = solve(job + table("initial", x=[0, 1, 0, 0], **{'"x_dot[2]"': 1}) + until(3))
    stiffness = np.array([[0, 0, 0, 0], [1, -2, 1, 0], [0, 1, -2, 1], [0, 0, 0.5, -0.5]])
    known = reference(lambda _, y: [*y[4:], *stiffness @ y[:4]], [0, 1, 0, 0, 0, 0, 1, 0], 3)
    assert result.trajectory_x.values[-1] == pytest.approx(known[:4], abs=1e-9)
    assert result.trajectory_e.values[-1] == pytest.approx(known[4:] ** 2, abs=1e-9)


def test_a_lattice_of_maps_has_two_indices(solve):
    lines = "f(u) = 3.9*u*(1 - u)\n"
    lines += "x[i, j][n+1] = 0.8*f(x[i, j][n]) + 0.1*f(x[i+1, j]) + 0.1*f(x[i, j-1])"
    job = equations(lines) + table("indices", i=3, j=2) + table("initial", x="0.1 + 0.2*i + 0.05*j")
    x = 0.1 + 0.2 * np.arange(3)[:, None] + 0.05 * np.arange(2)
    for _ in range(5):
        f = 3.9 * x * (1 - x)
        x = 0.8 * f + 0.1 * np.roll(f, -1, 0) + 0.1 * np.roll(f, 1, 1)
    assert solve(job + table("trajectory", duration=5)).trajectory_x.values[-1] == pytest.approx(
        x, 1e-12
    )


def test_a_long_chain_from_its_lagrangian_keeps_its_energy(solve):
    result = solve("""
        [model]
        lagrangian = "sum(i, q[i]'^2/2 - (q[i+1] - q[i])^2/2 - (q[i+1] - q[i])^4/4)"
        coordinates = ["q"]
        [indices]
        i = 24
        [initial]
        q = "sin(2*pi*i/24)"
        [trajectory]
        duration = 30
        samples = 4
    """)
    assert np.ptp(result.trajectory_energy.values) < 1e-9
    assert np.abs(result.trajectory_q_dot).max() > 0.1
