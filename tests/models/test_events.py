"""Resets, kicks, contact and sliding, with the exponents across them."""

import numpy as np
import pytest
from jobs import axis, builtin, end, equations, table, until
from scipy.integrate import solve_ivp

pytestmark = pytest.mark.thorough

ADAPTIVE = ["auto", "dop853", "stiff", "odeint-dopri5"]


def event(values, **keys):
    settings = ", ".join(f'"{state}" = "{value}"' for state, value in values.items())
    return table("[events]", **keys) + f"set = {{ {settings} }}\n"


def wall(restitution, crossing, when="x = 0"):
    return event({"x_dot": f"-{restitution}*x_dot"}, name="impact", when=when, crossing=crossing)


def ball(height=1, g=9.81, floor=0):
    start = table("initial", x=floor + height)
    return equations(f"x'' = -{g}") + start + wall(0.8, "down", f"x = {floor}")


AT_IMPACTS = table("section", event="impact")
IMPACTING = equations("x'' = -x + cos(2*t)", period="pi") + table("initial", x=-1) + wall(0.8, "up")
FRICTION = equations("x'' = -x - 0.1*sign(x')") + table("initial", x=1.05)
IZHIKEVICH = (
    equations("v' = 0.04*v^2 + 5*v + 140 - u + 10\nu' = 0.02*(0.2*v - u)")
    + table("initial", v=-65, u=-13)
    + event({"v": -65, "u": "u + 8"}, name="spike", when="v >= 30")
)


@pytest.mark.parametrize("method", ADAPTIVE)
@pytest.mark.parametrize(("height", "g", "floor"), [(1, 9.81, 0), (1e-9, 1e9, 0), (1, 9.81, 1000)])
def test_a_ball_bounces_and_comes_to_rest(solve, method, height, g, floor):
    first = np.sqrt(2 * height / g)
    job = ball(height, g, floor) + table("integrator", method=method)
    impacts = solve(job + AT_IMPACTS + table("bifurcation", transient=0, samples=3, max_period=0))
    assert impacts.return_time.values[1:] == pytest.approx(np.array([1.6, 1.28]) * first, 1e-6)
    assert impacts.section_x_dot.values == pytest.approx(-g * first * 0.8 ** np.arange(3), 1e-6)
    result = solve(job + table("trajectory", duration=float(20 * first), samples=2001))
    assert result.status == 0
    assert result.trajectory_x.min() >= floor - 1e-9 * height
    assert np.abs(result.trajectory_x_dot[890:899]).max() > 0
    assert (result.trajectory_x_dot[901:] == 0).all()


def test_contact_lasts_until_the_force_lets_go(solve):
    job = equations("x'' = t - 20") + table("initial", x=1) + wall(0.5, "down") + until(23)
    assert end(solve(job), "x", "x_dot") == pytest.approx([4.5, 4.5], 1e-9)


def test_a_ball_rides_a_table_and_leaves_it_when_the_table_falls_faster(solve):
    job = (
        equations("x'' = -1", period="2*pi")
        + table("initial", x_dot="A")
        + table("sweep", A=[0.5, 2])
        + event({"x_dot": "1.5*A*cos(t) - 0.5*x_dot"}, when="x = A*sin(t)", crossing="down")
    )
    result = solve(job + table("trajectory", duration=2, samples=21))
    time = result.time.values
    flight = np.maximum(time - np.pi / 6, 0)
    thrown = np.where(flight > 0, 1 + np.sqrt(3) * flight - flight**2 / 2, 2 * np.sin(time))
    assert result.trajectory_x.values == pytest.approx(
        np.array([0.5 * np.sin(time), thrown]), abs=1e-8
    )


def test_a_ball_at_rest_is_a_rest_point_whose_directions_collapse(solve):
    result = solve(ball() + "[bifurcation]\n[lyapunov]")
    assert (result.period, result.regime) == (1, 0)
    assert result.lyapunov.values.tolist() == [-np.inf, -np.inf]


def test_an_impacting_cycle_has_its_point_and_its_exponents(run_job, solve, cli):
    job = IMPACTING + "[bifurcation]\n[lyapunov]\n[oscillation]"
    result = solve(job)
    assert result.period == 1
    point = [result.section_x.values[-1], result.section_x_dot.values[-1]]
    assert point == pytest.approx([-4.57597402, 4.24264069], abs=2e-8)
    assert result.lyapunov.values == pytest.approx(np.log(0.8) / np.pi, 1e-6)
    assert result.cycle_time == pytest.approx(np.pi, 1e-9)
    cli("verify", run_job(IMPACTING + "[bifurcation]"))


def test_exponents_across_impacts_are_those_of_the_return_map(solve):
    model = equations("x'' = -0.1*x' - x + cos(w*t)", period="2*pi/w") + table("parameters", w=2.62)
    model += wall(0.8, "up")
    result = solve(
        model
        + table("initial", x=-1)
        + table("bifurcation", transient="3000 periods")
        + "[lyapunov]"
    )
    period = result.period.item()
    x, v = result.section_x.values[-1].item(), result.section_x_dot.values[-1].item()
    step = 1e-6
    around = table("sweep", x=[x - step, x, x + step], x_dot=[v - step, v, v + step])
    images = solve(
        model + around + until(f"{period} periods") + table("integrator", tolerance=1e-14)
    )
    ends = np.array(end(images, "x", "x_dot"))
    jacobian = np.column_stack([ends[:, 2, 1] - ends[:, 0, 1], ends[:, 1, 2] - ends[:, 1, 0]]) / (
        2 * step
    )
    known = np.sort(np.log(np.abs(np.linalg.eigvals(jacobian))))[::-1] / (period * 2 * np.pi / 2.62)
    assert period > 0
    assert result.lyapunov.values == pytest.approx(known, abs=1e-6)


@pytest.mark.parametrize("method", ADAPTIVE)
def test_dry_friction_sticks_where_and_when_it_should(solve, method):
    job = FRICTION + table("trajectory", duration="10*pi", samples=1001)
    result = solve(job + table("integrator", method=method))
    assert result.trajectory_x.values[500:] == pytest.approx(-0.05, abs=1e-8)
    assert result.trajectory_x_dot[499] != 0
    assert (result.trajectory_x_dot[501:] == 0).all()


def test_a_stuck_orbit_is_at_rest_and_neutral(solve):
    result = solve(FRICTION + "[bifurcation]\n[lyapunov]")
    assert (result.period, result.regime) == (1, 0)
    assert result.section_x.values[-1] == pytest.approx(-0.05, abs=1e-9)
    assert result.lyapunov.values.tolist() == [pytest.approx(0, abs=1e-9), -np.inf]


@pytest.mark.parametrize(
    "force",
    ["-sign(x')", "sign(-3*x')", "if(x' > 0, -1, 1)", "(x' < 0) - (x' > 0)", "1 - 2*heav(x')"],
)
def test_sliding_ends_when_the_force_overcomes_the_friction(solve, force):
    result = solve(equations(f"x'' = t + {force}") + table("initial", x_dot=0.1) + until(3))
    assert end(result, "x_dot") == pytest.approx([2], 1e-9)


def test_an_orbit_slides_along_a_curved_surface(solve):
    lines = "s = sign(x^2 + y^2 - 1)\nx' = -y - s*x\ny' = x - s*y"
    result = solve(equations(lines) + table("initial", x=2) + until(100) + "[lyapunov]")
    assert end(result, "x", "y") == pytest.approx([np.cos(100), np.sin(100)], abs=1e-7)
    assert result.lyapunov.values.tolist() == [pytest.approx(0, abs=1e-6), -np.inf]


def test_two_blocks_stick_to_each_other_and_to_the_floor(solve):
    lines = "a' = t - 2*sign(a) - sign(a - b)\nb' = sign(a - b)"
    job = (
        equations(lines)
        + table("initial", a=0.1, b=-0.1)
        + table("trajectory", duration=6, samples=7)
    )
    result = solve(job)
    assert result.trajectory_a.values[1:] == pytest.approx([0, 0, 0.25, 1, 2.5, 5], abs=1e-8)
    assert result.trajectory_b.values[1:] == pytest.approx([0, 0, 0.25, 1, 2, 3], abs=1e-8)


def test_the_stick_slip_cycle_is_found_and_verified(run_job, solve, cli):
    job = builtin("stick-slip", A=0) + "[bifurcation]\n[lyapunov]\n[oscillation]"
    result = solve(job)
    assert (result.period, result.regime) == (1, 1)
    assert result.lyapunov.values.tolist() == [pytest.approx(0, abs=1e-3), -np.inf]
    cli("verify", run_job(job))


def test_a_relay_has_the_exponents_of_its_saltation(solve):
    """The multiplier of this relay's cycle is e^(-2 pi d), but only with the jump's share."""
    job = equations("x'' = -0.2*x' - x + 0.3*sign(x')") + table("initial", x=1)
    assert solve(job + "[lyapunov]").lyapunov.values == pytest.approx([0, -0.1], abs=1e-4)


def test_izhikevichs_neuron_spikes_when_it_should(run_job, solve, cli):
    assert solve(IZHIKEVICH + table("escape", when=["u > -8"])).escape_time == pytest.approx(
        3.1270553, abs=1e-7
    )
    for section in ("", table("section", event="spike"), table("section", where="v = 30")):
        result = solve(IZHIKEVICH + section + "[bifurcation]")
        assert result.period == 1
        assert result.section_v.values == pytest.approx(30)
        assert result.return_time.values[-1] == pytest.approx(44.8124137, abs=1e-7)
    job = (
        IZHIKEVICH
        + table("oscillation", transient=500, duration=500)
        + "[lyapunov]\n[divergence]\n[bifurcation]"
    )
    result = solve(job)
    assert result.cycle_time == pytest.approx(44.8124137, abs=1e-6)
    assert result.lyapunov.values[0] == pytest.approx(0, abs=1e-3)
    assert result.divergence_time == np.inf
    cli("verify", run_job(job))


def test_a_threshold_hides_the_rest_point_beyond_it(solve):
    job = (
        equations("v' = 2 - v") + event({"v": 0}, when="v = 1") + "[sweep]\n" + axis("v", 0, 0.9, 8)
    )
    result = solve(job + "[basins]\n[oscillation]")
    assert result.attractor_kind.values.tolist() == [1]
    assert (result.basin == 0).all()
    assert result.amplitude.values == pytest.approx(0.5, 1e-9)
    assert result.cycle_time.values == pytest.approx(np.log(2), 1e-9)


@pytest.mark.parametrize("method", ["auto", "odeint-dopri5"])
def test_a_kicked_rotor_is_the_standard_map(solve, method):
    start = table("initial", x=1, p=0.3)
    rotor = equations("x' = p/T\np' = 0", angles=["x"]) + table("parameters", T=0.7) + start
    rotor += event({"p": "p + 0.9*sin(x)"}, every="T") + table("integrator", method=method)
    analyses = table("trajectory", duration="40 periods", samples=41)
    ours = solve(rotor + analyses)
    known = solve(
        equations("p[n+1] = p + 0.9*sin(x)\nx[n+1] = x + p[n+1]", angles=["x"]) + start + analyses
    )
    assert ours.trajectory_x.values == pytest.approx(known.trajectory_x.values, abs=1e-9)
    assert ours.trajectory_p.values == pytest.approx(known.trajectory_p.values, abs=1e-9)


def test_a_kicked_rotor_has_the_exponents_of_the_standard_map(solve):
    rotor = equations("x' = p\np' = 0", angles=["x"]) + event({"p": "p + 10*sin(x)"}, every=1)
    long = table("initial", x=1) + table("lyapunov", duration="100000 periods")
    known = solve(builtin("kicked-rotor", K=10) + long).lyapunov.values
    assert known == pytest.approx([1.62, -1.62], abs=0.02)
    assert solve(rotor + long).lyapunov.values == pytest.approx(known, abs=0.02)


def test_kicks_keep_step_with_a_drive_of_several_of_them(solve):
    job = equations("x' = -x + cos(2*pi*t/3)", period=3) + event({"x": "x/2 + 1"}, every=1)
    result = solve(job + table("initial", t=0.5) + "[bifurcation]\n[lyapunov]")
    x = 0.0
    for first, last in [(0.5, 1), *((k, k + 1) for k in range(1, 60)), (60, 60.5)]:
        x = x / 2 + 1 if first >= 1 else x
        flow = solve_ivp(
            lambda t, x: np.cos(2 * np.pi * t / 3) - x, (first, last), [x], rtol=1e-12, atol=1e-13
        )
        x = flow.y[0, -1]
    assert result.section_x.values[-1] == pytest.approx(x, 1e-9)
    assert result.lyapunov.values == pytest.approx(-1 - np.log(2), 1e-7)


def test_one_firing_sets_off_another_at_the_same_instant(solve):
    """Mirollo and Strogatz's oscillators absorb each other, and then fire as one."""
    job = equations("v[i]' = 2 - v[i]") + table("indices", i=3, j=3) + table("initial", v="0.3*i")
    job += event({"v[j]": "if(v[j] > 1e-9, v[j] + 0.2, 0)", "v[i]": 0}, when="v[i] = 1")
    assert np.ptp(solve(job + until(30)).trajectory_v.values[-1]) == 0


def test_an_event_that_fires_for_ever_at_one_instant_ends_its_orbit(solve):
    job = equations("x' = 1") + event({"x": "x - 1e-14"}, when="x = 1") + table("sweep", x=[0, 2])
    assert solve(job + until(2)).status.values.tolist() == [2, 0]


def test_impacts_leave_a_chaotic_attractor_that_basins_finds(solve):
    model = equations("x'' = -x + cos(2.8*t)", period="2*pi/2.8") + wall(0.8, "up")
    result = solve(
        model + "[sweep]\n" + axis("x", -1, -0.1, 6) + axis("x_dot", -1, 1, 6) + "[basins]"
    )
    assert result.attractor_kind.values.tolist() == [3]
    assert (result.basin == 0).all()
