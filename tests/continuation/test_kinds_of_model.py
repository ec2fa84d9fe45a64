"""Continuation of models as researchers write them."""

import numpy as np
import pytest
import xarray as xr
from jobs import builtin, equations, table
from pytest import approx
from skeletons import covered, ends, over, specials

pytestmark = pytest.mark.thorough

DIAGRAM = "[bifurcation]\n"


def test_a_rotation_is_born_at_a_fold_of_the_only_state(solve):
    result = solve(equations("phi' = i - sin(phi)", angles=["phi"]) + over("i", 0, 2, 100, DIAGRAM))
    assert specials(result, "fold") == approx([1], abs=1e-6)
    turning = result.isel(branch_sample=(result.branch_period == 1).values)
    assert (turning.branch_winding_phi == 1).all()
    assert (2 * np.pi / turning.branch_cycle_time.values) ** 2 + 1 == approx(
        turning.branch_i.values**2
    )
    assert ends(result, "growing period").branch_i.values == approx([1], abs=1e-5)
    assert covered(result)


@pytest.mark.parametrize(
    ("rate", "kind", "branches"),
    [("a - x^2", "fold", 1), ("a*x - x^2", "branch point", 2), ("a*x - x^3", "branch point", 2)],
)
def test_a_normal_form_has_its_special_point_at_zero(run_job, cli, rate, kind, branches):
    path = run_job(equations(f"x' = {rate}") + over("a", -1, 1, 21))
    result = xr.load_dataset(path, decode_timedelta=False)
    assert specials(result, kind) == result.special_a.values.tolist() == approx([0], abs=1e-8)
    assert result.sizes["branch_number"] == branches
    cli("verify", path)


def test_two_phases_lock_and_slip(solve):
    model = equations("a' = 1 + d + sin(b - a)\nb' = 1 + sin(a - b)", angles=["a", "b"])
    result = solve(model + over("d", 0, 4, 100, DIAGRAM))
    assert result.sizes["branch_number"] == 2
    assert specials(result, "fold") == approx([2], abs=1e-6)
    assert covered(result)


def test_a_clock_may_stand_for_the_drive(solve):
    model = equations("x'' = -0.1*x' - x - x^3 + 0.3*cos(w*c)\nc' = 1")
    result = solve(model + over("w", 1, 2, 100, DIAGRAM))
    assert specials(result, "fold") == approx([1.3242362, 1.7797195], abs=1e-6)
    assert result.sizes["branch_number"] == 1
    assert covered(result)


def test_an_epidemic_keeps_its_total_and_has_no_cycle(solve):
    model = equations("S' = -b*S*I + 0.02*R\nI' = b*S*I - 0.5*I\nR' = 0.5*I - 0.02*R")
    result = solve(model + table("initial", S=0.9, I=0.1) + over("b", 0.1, 2, 24, DIAGRAM))
    assert (result.regime == 0).all()
    assert result.sizes["branch_number"] == 2
    assert result.special_b.values == approx([0.5], abs=1e-6)
    assert (result.branch_S + result.branch_I + result.branch_R).values == approx(1)


@pytest.mark.parametrize("units", [(1, 1), (1e-9, 1e6)])
def test_a_neuron_has_its_hopf_points_and_folds_in_any_units(solve, units):
    # Morris and Lecar's model, with the values of Ermentrout and Terman (2010), section 3.2.
    model = equations("""
        v = V/volt
        V' = volt/second*(I - 2*(v + 60) - 2.2*(1 + tanh((v + 1.2)/18))*(v - 120) - 8*w*(v + 84))/20
        w' = 0.04/second*((1 + tanh((v - 2)/30))/2 - w)*cosh((v - 2)/60)""")
    model += table("parameters", volt=units[0], second=units[1]) + table("initial", V="-60*volt")
    result = solve(model + over("I", 0, 300, 100, DIAGRAM))
    assert specials(result, "hopf") == approx([93.8576, 212.0188], abs=1e-4)
    assert specials(result, "fold", 1) == approx([88.2933, 216.8998], abs=1e-4)
    assert result.sizes["branch_number"] == 2
    assert covered(result)


def test_a_canard_explosion_is_one_branch(run_job, cli):
    model = equations("x' = (y - x^3/3 + x)/0.05\ny' = a - x") + table("initial", x=0.5)
    path = run_job(model + over("a", 0.5, 1.2, 100, DIAGRAM))
    result = xr.load_dataset(path, decode_timedelta=False)
    assert result.special_a.values == approx([1], abs=1e-6)
    assert result.branch_end.values.tolist() == [[1, 1], [2, 1]]
    assert covered(result)
    # At rest the reference's section has a root at every instant, from rounding errors.
    cli("verify", path, "--points", 8)


def test_a_branch_with_impacts_ends_where_it_grazes(run_job, cli):
    path = run_job(builtin("impact-pendulum") + over("Omega", 2, 3.2, 200) + "max_period = 2")
    result = xr.load_dataset(path, decode_timedelta=False)
    assert ends(result, "grazing").sizes["branch_sample"] > 0
    assert ends(result, "lost").sizes["branch_sample"] == 0
    assert (result.branch_min_theta > -1e-6).all()
    assert "where the orbit grazes" in cli("info", path).stdout
    cli("verify", path)


def test_a_linear_oscillator_grazes_its_wall_at_the_exact_drive(solve):
    model = equations("x'' = -x - 0.2*x' + F*cos(2*t)", period="pi")
    wall = "[[events]]\nwhen = 'x = 1'\nset = { x_dot = '-0.5*x_dot' }\n"
    result = solve(model + wall + over("F", 1, 3.1) + "max_period = 1")
    assert np.abs(ends(result, "grazing").branch_F - np.hypot(3, 0.4)).min() < 1e-6


def test_the_cycles_of_a_conservative_model_are_left_out_with_a_warning(cli, tmp_path):
    (tmp_path / "job.toml").write_text(builtin("ideal-pendulum") + over("L", 0.5, 2))
    assert "not isolated" in cli("run", "job.toml").stderr
    result = xr.load_dataset(tmp_path / "job.h5")
    assert result.sizes["special_point"] == 0
    assert result.sizes["branch_number"] == 2


def test_a_ring_has_its_hopf_point(solve):
    model = equations("x[i]' = (x[i+1] - x[i-2])*x[i-1] - x[i] + F") + "[indices]\ni = 5\n"
    result = solve(model + table("initial", x="0.1*i") + over("F", 0, 2))
    assert specials(result, "hopf", stable=True) == approx([2 / np.sqrt(5)], abs=1e-6)
    assert result.branch_x.dims == ("branch_sample", "i")


def test_a_logarithmic_axis(solve):
    sweep = "[sweep]\nr = { from = 1e-6, to = 1e3, points = 50, scale = 'log' }\n"
    result = solve(equations("x' = r - x*((x - 1)^2 + 1e-4)") + sweep + "[continuation]")
    turns = np.roots([3, -4, 1 + 1e-4])
    assert specials(result, "fold") == approx(sorted(turns * ((turns - 1) ** 2 + 1e-4)))
