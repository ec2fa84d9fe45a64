"""Sections, periods and winding numbers."""

import math

import numpy as np
import pytest
from jobs import axis, builtin, equations, example, pendulum, table
from pytest import approx

DIAGRAM = table("bifurcation")


def test_rotation_at_1_35_is_one_point_turning_backwards(solve):
    result = solve(pendulum(1.35) + DIAGRAM)
    assert result.section_phi.values == approx(-0.0481465380, abs=1e-9)
    assert result.section_phi_dot.values == approx(0.7626485807, abs=1e-9)
    assert (result.period, result.winding_phi) == (1, -1)


def test_periods_of_baker_and_gollub(solve):
    drives = [0.9, 1.07, 1.15, 1.35, 1.45, 1.47, 1.5]
    result = solve(pendulum() + table("sweep", F_d=drives) + DIAGRAM)
    assert list(result.period) == [1, 2, 0, 1, 2, 4, 0]


def test_periods_of_taylor_and_a_coexisting_branch(solve):
    sweep = table("sweep", phi=["-pi/2", 0], F_d=[1.06, 1.078, 1.081, 1.0826, 1.105, 1.12])
    result = solve(pendulum() + sweep + DIAGRAM)
    assert list(result.period[0]) == [1, 2, 4, 8, 0, 3]
    assert result.period[1, 1] == 3


@pytest.mark.parametrize("margin", [1.73e-4, 2e-5, 2e-6])
def test_periods_stay_right_on_both_sides_of_each_doubling(solve, margin):
    doublings = [1.0663729, 1.0793139, 1.0820844, 1.0826784][: 3 if margin > 1e-4 else 4]
    drives = [doubling + side * margin for doubling in doublings for side in (-1, 1)]
    job = pendulum() + table("initial", phi="-pi/2") + table("sweep", F_d=drives)
    assert list(solve(job + DIAGRAM).period) == [1, 2, 2, 4, 4, 8, 8, 16][: len(drives)]


def test_first_sample_is_the_first_strobe_at_or_after_the_transient(solve):
    def strobes(transient):
        job = equations("x' = 1", period=2) + table("bifurcation", transient=transient, samples=3)
        return list(solve(job).section_x)

    assert strobes(0) == approx([0, 2, 4])
    assert strobes(2.5) == approx([4, 6, 8])
    assert strobes("2 periods") == approx([4, 6, 8])


def test_each_point_is_strobed_with_its_own_period(solve):
    job = equations("x' = 1", period="T") + table("sweep", T=[0.5, 3])
    result = solve(job + table("bifurcation", transient=0, samples=4, keep=2))
    assert result.section_x.values == approx(np.array([[1, 1.5], [6, 9]]))


def test_two_crossings_inside_one_step_are_both_seen(solve):
    job = equations("x'' = -sin(x)\nclock' = 1") + table("initial", x_dot="2*sin(0.5)")
    section = table("section", where="x = 1 - 1e-6", crossing="both")
    times = solve(job + section + table("bifurcation", transient=0, samples=21)).section_clock
    assert list(times[:2]) == approx([1.6734522318, 1.6765356004], abs=1e-7)
    assert times[19] < 66.9997 < times[20]


def test_a_surface_that_is_never_reached_says_so(solve):
    job = equations("x'' = -0.5*x' - sin(x)") + table("initial", x=1)
    result = solve(job + table("section", where="x = 2") + DIAGRAM)
    assert (result.status, result.period) == (3, -1)
    assert np.isnan(result.section_x).all()


def test_an_angle_on_the_left_is_compared_modulo_a_turn(solve):
    job = equations("a' = 1\nclock' = 1", angles=["a"]) + table("section", where="a = 1")
    result = solve(job + table("bifurcation", transient=0, samples=1000))
    assert result.section_clock.values == approx(1 + 2 * math.pi * np.arange(1000), abs=1e-7)
    assert result.winding_a == approx(1)


def test_rossler_doubles_its_period_on_the_maxima_of_x(solve):
    job = builtin("rossler", a=0.1, b=0.1) + table("sweep", c=[4, 6, 8.5, 8.7, 9, 12, 12.6, 18])
    result = solve(job + DIAGRAM)
    assert list(result.period) == [1, 2, 4, 8, 0, 3, 6, 0]
    assert (result.section_y + result.section_z).values == approx(0, abs=1e-8)


@pytest.mark.parametrize("zeta", [0.002, 0.1, 1, 40])
def test_an_orbit_that_comes_to_rest_has_period_one(solve, zeta):
    result = solve(builtin("damped-pendulum", zeta=zeta) + DIAGRAM)
    assert (result.status, result.period, result.winding_theta) == (0, 1, 0)
    assert abs(result.section_theta_dot[-1]) < (0.01 if zeta < 0.1 else 1e-7)


def test_a_rotation_without_maxima_is_sampled_each_turn(solve):
    job = equations("a'' = torque - a'", angles=["a"]) + table("sweep", torque=[-2, 3])
    result = solve(job + DIAGRAM)
    assert list(result.period) == [1, 1]
    assert list(result.winding_a) == [-1, 1]


def test_conservative_tori_have_no_period(solve):
    job = builtin("henon-heiles", E=0.05) + "[sweep]\n" + axis("y", -0.2, 0.2, 8)
    result = solve(job + table("section", where="x = 0") + table("bifurcation", transient=0))
    assert (result.period == 0).all()
    assert result.section_y[:, 0].values == approx(result.y.values)


def test_following_shows_hysteresis(solve):
    turning = solve(example("hysteresis")).winding_x > 0.5
    up, down = (turning.I[turning.sel(direction=way)].min() for way in ("up", "down"))
    assert 0.995 < up < 1.015
    assert down == approx(0.26)


def test_a_line_is_followed_by_value_and_restarts_after_a_failure(solve):
    job = equations("x' = 1 + 0*sqrt(a^2 - 1)", period=1, requires=["a^2 > 1"])
    keys = {"transient": 0, "samples": 2, "max_period": 0}
    line = table("sweep", a=[3, -3, 0, 2, -2]) + table("bifurcation", follow="down", **keys)
    firsts = solve(job + line).section_x[:, 0].values
    assert firsts == approx([0, 1, math.nan, 1, 0], nan_ok=True)


def test_winding_locks_in_arnold_tongues(solve):
    result = solve(example("arnold-tongues"), "--set=sweep.A=[0, 2]", "--set=sweep.I.points=81")
    assert "sample" not in result.dims
    locked = (result.winding_x == 1) & (result.period == 1)
    assert locked.sel(A=2).sum() > 5
    assert locked.sel(A=0).sum() == 0
    assert (result.winding_x.diff("I") > -0.01).all()
