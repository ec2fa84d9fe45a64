"""Lyapunov spectra."""

import pytest
from jobs import axis, builtin, equations, pendulum, table
from pytest import approx

SPECTRUM = table("lyapunov")


def test_lorenz_has_the_published_spectrum(solve):
    result = solve(builtin("lorenz") + SPECTRUM)
    assert list(result.lyapunov) == approx([0.9056, 0, -14.5723], abs=0.01)
    assert result.lyapunov.sum() == approx(-41 / 3, abs=1e-7)
    assert abs(result.lyapunov[0] - 0.9056) < 4 * result.lyapunov_error[0] < 0.02
    assert result.kaplan_yorke == approx(2.062, abs=0.002)


def test_rossler_has_the_published_spectrum(solve):
    result = solve(builtin("rossler") + table("lyapunov", duration=50000))
    assert list(result.lyapunov) == approx([0.0714, 0, -5.3943], abs=0.005)


def test_pendulum_exponents_sum_to_minus_the_damping(solve):
    job = pendulum() + table("sweep", F_d=[1.35, 1.15, 1.5])
    result = solve(job + table("lyapunov", duration="20000 periods"))
    assert list(result.lyapunov[0]) == approx([-0.25, -0.25], abs=1e-4)
    assert list(result.lyapunov[1:, 0]) == approx([0.099, 0.112], abs=0.003)
    assert result.lyapunov.sum("exponent").values == approx(-0.5, abs=1e-8)


def test_a_constrained_model_has_exponents_along_its_constraints_only(solve):
    result = solve(builtin("spherical-pendulum", theta0=0, damping=0.2) + SPECTRUM)
    assert list(result.lyapunov) == approx([-0.1] * 4, abs=1e-3)


@pytest.mark.parametrize("method", ["auto", "dop853"])
def test_tangents_control_the_step_of_an_orbit_at_rest(solve, method):
    job = equations("x' = a*x") + "[sweep]\n" + axis("a", -1, 1, 9)
    keys = table("lyapunov", transient=0, duration=1) + table("integrator", method=method)
    result = solve(job + keys)
    assert result.lyapunov[:, 0].values == approx(result.a.values, abs=1e-9)


def test_a_strongly_contracting_direction_stays_right(solve):
    job = equations("x' = -500*x + y\ny' = -0.01*y") + table("lyapunov", duration=100)
    assert list(solve(job).lyapunov) == approx([-0.01, -500], rel=1e-6)


def test_the_largest_exponent_is_found_off_the_first_axis(solve):
    result = solve(equations("x' = -2*x\ny' = -y") + table("lyapunov", exponents=1))
    assert list(result.lyapunov) == approx([-1])
    assert "kaplan_yorke" not in result


def test_a_limit_cycle_has_dimension_one(solve):
    result = solve(equations("x'' = (1 - x^2)*x' - x") + table("initial", x=1) + SPECTRUM)
    assert result.kaplan_yorke == 1


def test_kinks_and_jumps_in_time_are_allowed(solve):
    job = equations("x'' = -0.4*x' - x - abs(x)/2 + sign(cos(t))", period="2*pi")
    assert solve(job + SPECTRUM).lyapunov.sum() == approx(-0.4, abs=1e-7)


def test_exponents_follow_the_line_of_the_diagram_beside_them(solve):
    job = equations("x' = a + x - x^3") + table("sweep", a=[-1, 0.3, 1])
    result = solve(job + table("bifurcation", follow="both") + table("lyapunov", duration=100))
    rest = result.section_x[..., -1]
    assert rest[1, 0] < 0 < rest[1, 1]
    assert result.lyapunov[..., 0].values == approx(1 - 3 * rest.values**2, abs=1e-6)
