"""Neutral directions, thin neighbours, and one orbit for the diagram and its exponents."""

import numpy as np
import pytest
from jobs import builtin, equations, table


def test_a_running_total_hides_no_period(solve, job):
    assert solve(job("neutral-total")).period.values.tolist() == [1, 2, 4]


def test_a_constant_that_touches_nothing_splits_no_basin(solve):
    grid = table("sweep", x=[1, 2], y=[0, 1])
    assert (solve(equations("x' = -x\ny' = 0") + grid + "[basins]\n").basin == 0).all()


def test_a_clock_that_enters_periodically_hides_no_period(solve):
    model = equations("x'' = -0.5*x' - sin(x) + F*cos(2/3*clock)\nclock' = 1", angles=["x"])
    strobe = table("section", where="sin(clock*2/3) = 0")
    result = solve(model + "[sweep]\nF = [0.9, 1.07, 1.15]\n[bifurcation]\n" + strobe)
    assert result.period.values.tolist() == [1, 2, 0]


def test_a_conserved_total_leaves_two_rest_points(solve, job):
    result = solve(job("neutral-conserved"))
    np.testing.assert_allclose(result.attractor_fraction, [0.4, 0.6])
    np.testing.assert_allclose(result.attractor_on[:, 0], [0, 1], atol=1e-12)


def test_only_the_difference_of_two_angles_counts(solve, job):
    result = solve(job("neutral-phase"))
    assert result.basin.values.tolist() == [0, 0, 0, 1, 1]
    locked = result.isel(attractor=0, attractor_sample=0)
    assert (locked.attractor_gen - locked.attractor_load).item() == pytest.approx(np.arcsin(0.25))


def test_decay_as_a_power_of_time_ends_at_rest(solve, job):
    result = solve(job("neutral-slow-decay") + "[bifurcation]\n")
    assert result.attractor_kind.values.tolist() == [0]
    assert (result.basin == 0).all()
    assert (result.regime == 0).all()


def test_the_phase_of_the_drive_counts_on_a_surface(solve, job):
    assert solve(job("section-drive-phase")).period.values.tolist() == [1, 0, 2, 0, 3]


def test_a_cycle_does_not_capture_its_thin_chaotic_neighbour(solve, job):
    result = solve(job("basins-thin-chaos"))
    assert result.attractor_kind[int(result.basin[0])] == 3
    assert result.lyapunov.item() == pytest.approx(0.12, abs=0.03)


def test_mirror_images_are_captured_within_a_swing_of_each_other(solve, job):
    times = solve(job("basins-capture-time")).capture_time.values
    assert 15 < times[0, 0] < 30
    np.testing.assert_allclose(times, times[::-1, ::-1], atol=2 * np.pi / 3)


def test_five_cycles_of_ueda_are_all_found_as_cycles(solve):
    # Ueda, Ann. N. Y. Acad. Sci. 357, 422 (1980). Liouville's formula gives their exponent.
    model = equations("x'' + 0.08*x' + x^3 = 0.2*cos(t)", period="2*pi")
    grid = table("sweep", x=[-0.21, 1.05, -0.67, -0.46, -0.43], x_dot=[0.02, 0.77, 0.3, 0.12])
    result = solve(model + grid + "[basins]\n")
    assert result.attractor_period.values.tolist() == [1, 1, 2, 2, 3]
    np.testing.assert_allclose(result.attractor_lyapunov, -0.04, rtol=1e-5)


def test_a_period_comes_with_a_negative_exponent(solve, job):
    grid = "sweep.w={from=0.78, to=0.81, points=60}"
    for result in solve(job("one-orbit")), solve(job("one-orbit"), "--set", grid):
        largest, error = result.lyapunov[:, 0], result.lyapunov_error[:, 0]
        assert (result.period > 0).any()
        assert (largest[result.period > 0] < 0).all()
        assert ((largest + 3 * error)[result.period == 0] > 0).all()


def test_regime_tells_rest_from_a_cycle(solve):
    result = solve(builtin("lorenz") + "[sweep]\nrho = [0.5, 10, 28, 350]\n[bifurcation]\n")
    assert result.regime.values.tolist() == [0, 0, 2, 1]
    assert result.period.values.tolist()[:3] == [1, 1, 0]


def test_return_times_of_van_der_pol_are_its_period(solve):
    model = equations("x'' = (1 - x^2)*x' - x") + table("initial", x=1)
    np.testing.assert_allclose(solve(model + "[bifurcation]\n").return_time, 6.66328686, rtol=1e-8)


def test_run_warns_of_undecided_points(cli, tmp_path):
    job = equations("x'' = -x^3") + "[sweep]\nx = [1, 2]\n" + table("basins", duration=500)
    (tmp_path / "job.toml").write_text(job)
    assert "2 of 2 points are undecided" in cli("run", "job.toml").stderr
