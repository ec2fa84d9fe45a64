"""Trajectories, oscillations and work-precision diagrams."""

import numpy as np
import pytest
import xarray as xr

import chaosweep


def model(name):
    return f'[model]\nname = "{name}"\n'


def test_measured_periods_lie_on_their_theory(draw, run_job):
    sweep = "[sweep]\ntheta = { from = 0.1, to = 3, points = 12 }\n[oscillation]"
    figure = draw(run_job(model("ideal-pendulum") + sweep))
    (measured,), (exact,) = figure.lines("cycle_time"), figure.lines("theory_exact_period")
    assert measured.axes is exact.axes is figure.ax
    np.testing.assert_allclose(measured.get_ydata(), exact.get_ydata(), rtol=1e-6)
    assert figure.legend() == [
        "measured",
        "exact period (theory)",
        "small angle period (approximation: linear, small angles)",
    ]


def test_a_users_theory_pairs_by_its_ending(draw, made_up):
    ones = np.ones(5)
    theory = ("a", 2 * ones, {"approximation": "my guess"})
    variables = {"amplitude": ones, "cycle_time": ones, "theory_own_amplitude": theory}
    data = made_up("oscillation", {"a": np.arange(5)}, variables)
    figure = draw(data)
    assert figure.lines("theory_own_amplitude")[0].axes is figure.lines("amplitude")[0].axes
    for options in ({}, {"variable": "theory_own_amplitude"}, {"at": {"a": 2}}):
        assert "own amplitude (approximation: my guess)" in draw(data, **options).text


def test_resonance_followed_both_ways_has_two_branches(draw, run_job):
    tables = """
        [sweep]
        Omega = { from = 2, to = 4, points = 9 }
        [bifurcation]
        follow = "both"
        keep = 0
        [oscillation]
        """
    figure = draw(run_job(model("driven-pendulum") + tables))
    assert len(figure.lines("amplitude")) == len(figure.lines("phase_lag")) == 2
    assert figure.legend()[:2] == ["followed up", "followed down"]
    assert "approximation" in figure.legend()[2]
    assert figure.legend(1) == ["linear phase lag (approximation: linear, small angles)"]


def test_twins_get_their_separation_and_two_portraits(draw, run_job):
    tables = "[trajectory]\nduration = 300\noffset = { phi = 1e-5 }"
    figure = draw(run_job(model("forced-pendulum") + tables))
    (separation,) = figure.lines("separation")
    assert separation.axes.get_yscale() == "log"
    assert separation.get_ydata()[0] == pytest.approx(1e-5)
    assert separation.get_ydata().max() > 1
    (orbit,), (twin,) = figure.lines("trajectory"), figure.lines("twin")
    assert orbit.axes is not twin.axes
    # The rotating angle is folded, and no line crosses the portrait where it wraps.
    assert orbit.axes.get_xlim() == pytest.approx((-np.pi, np.pi))
    assert np.nanmax(np.abs(np.diff(orbit.get_xdata()))) < 1


def test_a_damped_trace_touches_its_envelope(draw, run_job):
    tables = "[initial]\ntheta = 0.05\n[trajectory]\nduration = 10"
    figure = draw(run_job(model("damped-pendulum") + tables))
    ratio = figure.lines("theta")[0].get_ydata() / figure.lines("envelope")[0].get_ydata()
    assert np.abs(ratio).max() == pytest.approx(1, abs=2e-3)
    assert figure.legend() == ["decay envelope (approximation: linear, small angles)"]
    assert figure.lines("kinetic")[0].axes is figure.lines("potential")[0].axes


def test_a_sweep_gives_a_family_of_orbits(draw, run_job):
    tables = "[sweep]\ntheta = [0.5, 1, 2]\n[trajectory]\nduration = 4"
    figure = draw(run_job(model("ideal-pendulum") + tables))
    reach = [line.get_xdata().max() for line in figure.lines("trajectory")]
    assert reach == pytest.approx([0.5, 1, 2])
    assert figure.legend()[1] == r"$\theta$ = 1 rad"


def test_the_spherical_bob_is_drawn_on_its_sphere(draw, run_job):
    figure = draw(run_job(model("spherical-pendulum") + "[trajectory]\nduration = 5"))
    (path,) = (line for line in figure.lines("trajectory") if line.axes.name == "3d")
    np.testing.assert_allclose(np.linalg.norm(path.get_data_3d(), axis=0), 1, rtol=1e-6)
    assert "pull" not in figure.text


def test_work_against_precision_leaves_out_what_was_not_run(draw):
    dims = ("method", "setting")
    errors = [[1e-3, 1e-6, np.nan], [np.nan] * 3]
    data = xr.Dataset(
        {
            "error": (dims, errors),
            "cost": (dims, [[10, 20, np.nan], [np.nan] * 3], {"units": "ns"}),
        },
        {"method": ["taylor", "verlet"]},
        {"format_version": 1, "analyses": "compare", "job": ""},
    )
    figure = draw(data)
    assert figure.legend() == ["taylor"]
    assert figure.lines("taylor")[0].get_xydata().tolist() == [[1e-3, 10], [1e-6, 20]]
    assert (figure.ax.get_xscale(), figure.ax.get_yscale()) == ("log", "log")
    assert figure.ax.get_ylabel() == "cost (ns)"


def test_times_open_as_plain_numbers(run_job):
    data = chaosweep.open(run_job(model("ideal-pendulum") + "[trajectory]\nduration = 2"))
    assert data["time"].dtype == np.float64
    assert data["status"].dtype == np.uint8
