"""Stiff models, with no method named."""

import numpy as np
import pytest
import xarray as xr
from jobs import end, equations, table, until

pytestmark = pytest.mark.thorough

ROBERTSON = equations("""
a' = -0.04*a + 1e4*b*c
b' = 0.04*a - 1e4*b*c - 3e7*b^2
c' = 3e7*b^2
""") + table("initial", a=1)
VAN_DER_POL = equations("x'' = mu*(1 - x^2)*x' - x") + table("initial", x=2)
FEW_STEPS = table("integrator", max_steps=100000)


@pytest.mark.parametrize("method", ["auto", "stiff"])
def test_robertsons_reactions_have_their_published_values(run_job, solve, cli, method):
    job = ROBERTSON + table("trajectory", duration=4e5, samples=10001)
    job += table("integrator", method=method, max_steps=100000)
    result = solve(job)
    early = [result[f"trajectory_{name}"].values[1] for name in "abc"]
    assert early == pytest.approx([0.7158270687, 9.185534765e-6, 0.2841637457], 1e-9)
    assert end(result, "a", "b") == pytest.approx([4.938274521e-3, 1.984994088e-8], 1e-8)
    assert "1 of 1" in cli("verify", run_job(job)).stdout


def test_van_der_pols_relaxation_has_its_period(run_job, solve, cli):
    job = (
        VAN_DER_POL
        + table("parameters", mu=1000)
        + table("oscillation", transient=2000, duration=8000)
    )
    assert solve(job + FEW_STEPS).cycle_time == pytest.approx(1614.40112, abs=1e-5)
    cli("verify", run_job(job))


def test_the_default_durations_suit_a_relaxation_oscillator(solve):
    result = solve(
        VAN_DER_POL
        + table("parameters", mu=1000)
        + "[bifurcation]"
        + table("lyapunov", exponents=1)
    )
    assert (result.period, result.regime) == (1, 1)
    assert result.return_time.values[-1] == pytest.approx(1614.40112, abs=1e-4)
    assert result.lyapunov.values == pytest.approx(0, abs=result.lyapunov_error.item())
    assert result.lyapunov_error < 1e-3


def test_samples_between_the_long_steps_of_a_stiff_state_are_right(solve):
    job = equations("x' = -1e9*(x - sin(t)) + cos(t)") + table("trajectory", duration=20)
    result = solve(job + FEW_STEPS)
    assert result.trajectory_x.values == pytest.approx(np.sin(result.time.values), abs=1e-9)


def test_a_reactant_that_dies_out_quickly_does_not_hold_up_the_rest(solve):
    job = equations("a' = -1e6*a*b\nb' = -1e6*a*b + 1e-3*(2 - b)") + table("initial", a=1, b=2)
    assert end(solve(job + until(1000) + FEW_STEPS), "a", "b") == [
        pytest.approx(0, abs=1e-300),
        pytest.approx(2 - np.exp(-1), 1e-8),
    ]


def test_a_state_that_vanishes_stiffly_comes_back_on_time(solve):
    job = (
        equations("x' = 1e4*(s - 1)*x\ns' = 1")
        + table("initial", x=1)
        + table("escape", when=["x > 2"])
    )
    assert solve(job).escape_time == pytest.approx(1 + np.sqrt(1 + 2e-4 * np.log(2)), 1e-8)


@pytest.mark.parametrize("method", ["taylor", "dop853", "dopri5", "stiff"])
def test_a_first_step_that_explodes_is_not_taken_for_rounding(solve, method):
    job = equations("a' = -1e6*a*b\nb' = -1e6*a*b") + table("initial", a=1, b=2) + until(1e-3)
    assert end(solve(job + table("integrator", method=method)), "b") == pytest.approx([1], 1e-9)


def test_both_exponents_of_a_stiff_orbit_are_right(solve):
    job = equations("x' = -x + y\ny' = -1000*(y - cos(t))", period="2*pi")
    result = solve(job + table("lyapunov", transient="2 periods", duration="20 periods"))
    assert result.lyapunov.values == pytest.approx([-1, -1000], 1e-6)


def test_an_orbit_has_the_same_bits_whatever_its_neighbours_do(solve):
    model = VAN_DER_POL + until(3000)
    alone = solve(model + table("sweep", mu=[300.0]))
    among = solve(model + table("sweep", mu=[1.0, 1000.0, 300.0, 30.0]))
    assert end(alone, "x")[0][0] == end(among, "x")[0][2]


def test_the_oregonator_ends_where_hairer_and_wanner_say(solve):
    lines = "a' = 77.27*(b + a*(1 - 8.375e-6*a - b))\nb' = (c - (1 + a)*b)/77.27\n"
    job = equations(lines + "c' = 0.161*(a - c)") + table("initial", a=1, b=2, c=3) + until(360)
    known = [1.000814870318523, 1228.178521549917, 132.0554942846706]
    assert end(solve(job), "a", "b", "c") == pytest.approx(known, 1e-9)


def test_the_reference_steps_on_from_a_maximum(run_job, cli):
    job = VAN_DER_POL + table("parameters", mu=1000)
    path = run_job(job + table("oscillation", transient=100, duration=20000))
    assert xr.load_dataset(path).cycle_time.item() == pytest.approx(1614.40113, abs=1e-4)
    assert "passed" in cli("verify", path).stdout
