"""Models in SI units: tiny, huge, fast and slow. tests/units has the general property."""

import json

import numpy as np
import pytest
import xarray as xr
from jobs import axis, end, equations, table, until

ADAPTIVE = ["taylor", "dop853", "dopri5", "odeint-dopri5", "odeint-rkf78", "odeint-bs"]


@pytest.mark.parametrize("length", [1e-6, 1e-8])
def test_a_micrometre_beam_has_both_cycles_with_liouvilles_exponent(solve, job, length):
    result = solve(job("scale-beam"), "--set", f"parameters.L={length}")
    np.testing.assert_allclose(result.attractor_lyapunov, [-2e5 * np.pi / 8] * 2, rtol=1e-5)


@pytest.mark.parametrize("method", ADAPTIVE)
def test_a_large_state_does_not_loosen_the_others(solve, job, method):
    result = solve(job("scale-mixed") + table("integrator", method=method))
    np.testing.assert_allclose(end(result, "x")[0], np.cos(100), atol=1e-7)


def test_a_slow_model_comes_to_rest_with_the_default_durations(solve, job):
    result = solve(job("scale-slow"))
    assert result.regime.values.tolist() == [0] * 6
    np.testing.assert_allclose(result.section_x, 1, rtol=1e-8)


def test_a_switch_in_moles_has_two_rest_points(solve, job):
    result = solve(job("scale-tiny-switch"))
    np.testing.assert_allclose(result.attractor_fraction, [0.55, 0.45])
    np.testing.assert_allclose(
        result.attractor_u[:, 0] / 1e-8, [(3 - 5**0.5) / 2, (3 + 5**0.5) / 2], rtol=1e-8
    )


def test_a_given_scale_makes_the_tolerance_absolute_below_it(solve):
    decay = equations("x' = -x") + table("initial", x=1) + until(200)
    assert end(solve(decay), "x")[0] == pytest.approx(np.exp(-200), rel=1e-7, abs=0)
    coarse = end(solve(decay + table("scales", x=1)), "x")[0]
    assert 1e-60 < abs(coarse) < 1e-9


@pytest.mark.parametrize(
    ("scales", "cause"),
    [("y = 1", "`y`"), ("x = 0", "above 0"), ("x = -1", "above 0")],
)
def test_a_bad_scale_is_refused(cli, tmp_path, scales, cause):
    (tmp_path / "job.toml").write_text(equations("x' = -x") + f"[scales]\n{scales}\n" + until(1))
    message = cli("check", "job.toml", status=2).stderr
    assert cause in message
    assert "job.toml:6" in message


def test_check_says_which_defaults_it_scales(cli, tmp_path):
    fast = equations("x'' = 1e6*(1 - (x/1e-9)^2)*x' - 1e12*x") + table("initial", x=1e-9)
    (tmp_path / "job.toml").write_text(fast + "[bifurcation]\n[divergence]\n")
    said = cli("check", "job.toml").stdout
    assert "`transient` in [bifurcation] is scaled from 500 to 0.0005" in said
    assert "`threshold` in [divergence] is scaled from 1 to 1e-09" in said


def test_a_fast_model_is_estimated_and_replayed_in_its_own_time(cli, run_job, tmp_path):
    fast = equations("x'' = 1e7*(1 - x^2)*x' - 1e14*x") + table("initial", x=1) + "[bifurcation]\n"
    (tmp_path / "job.toml").write_text(fast)
    result = run_job(fast)  # With the kernel cached, `check` has no progress to report.
    assert cli("check", "job.toml").stderr == ""
    cli("replay", result, "-o", "orbit.h5")
    assert 1e-4 < xr.load_dataset(tmp_path / "orbit.h5").time[-1] < 1e-3


def test_a_laser_in_si_units_has_period_1_though_its_steps_repeat_later(solve):
    # A class B laser whose losses are modulated near its relaxation frequency. SciPy's DOP853, in
    # the logarithm of n, gives period 1 throughout.
    model = equations(
        "n' = n*(1e-7*D - 7e7*(1 + m*cos(2e5*pi*t)))\nD' = 1e4*(1.4e15 - D) - 2e-7*D*n", period=1e-5
    )
    grid = table("initial", n=1e-3, D=7e14) + "[sweep]\n" + axis("m", 1e-4, 2e-3, 96)
    assert solve(model + grid + "[bifurcation]\n").period.values.tolist() == [1] * 96


def test_twins_part_at_the_same_time_in_other_units(solve):
    def parting(length):
        model = equations(f"x'' + 0.25*x' - x + x^3/{length}^2 = 0.4*{length}*cos(t)")
        return solve(model + table("initial", x=0.2 * length) + "[divergence]\n").divergence_time

    assert parting(1e-9).item() == pytest.approx(parting(1).item(), rel=1e-4)
    assert parting(1) < 1000


def test_verify_is_inconclusive_where_it_can_compare_little(cli, run_job):
    result = run_job(
        '[model]\nname = "lorenz"\n[sweep]\nx = [1, 2, 3]\n[escape]\nwhen = ["t - 70 > z/4"]\n'
    )
    assert "inconclusive" in cli("verify", result).stdout
    assert json.loads(cli("verify", result, "--json").stdout)["conclusive"] is False
