"""Definitions, functions, conditions, mechanics and backward runs, against known answers."""

import numpy as np
import pytest
from jobs import builtin, end, equations, table, until
from scipy import special
from scipy.integrate import quad, solve_ivp

G = 9.81
EVERY_STEPPER = ["auto", "dop853", "stiff"]


@pytest.mark.parametrize("method", EVERY_STEPPER)
def test_a_pulse_made_of_comparisons_is_located(solve, method):
    job = equations("u' = -u + 20*(t > 1)*(t < 1.05)") + table("initial", u=1) + until(2)
    exact = np.exp(-2) + 20 * (np.exp(-0.95) - np.exp(-1))
    assert end(solve(job + table("integrator", method=method)), "u") == pytest.approx([exact], 1e-9)


def test_a_guarded_quotient_and_exprel_pass_through_their_zero_alike(solve):
    lines = """
    u = (v + 50)/5
    v' = 1
    m' = if(abs(v + 50) > 1e-5, (v + 50)/(1 - exp(-u)), 5)
    n' = 5/exprel(-u)
    """
    result = solve(equations(lines) + table("initial", v=-60) + until(20))
    exact = quad(lambda v: 5 / special.exprel(-v / 5), -10, 10, epsabs=1e-12)[0]
    assert end(result, "m", "n") == pytest.approx([exact, exact], 1e-9)


def test_each_new_function_has_its_taylor_series(solve):
    integrands = {
        "erf(t - 1)": lambda t: special.erf(t - 1),
        "asinh(3*t)": lambda t: np.arcsinh(3 * t),
        "log1p(t)": np.log1p,
        "expm1(-t)": lambda t: np.expm1(-t),
        "sinc(4*t - 3)": lambda t: np.sinc((4 * t - 3) / np.pi),
        "exprel(t - 1)": lambda t: special.exprel(t - 1),
        "atanh(t/3)": lambda t: np.arctanh(t / 3),
        "sech(t)*sec(t/2)": lambda t: 1 / np.cosh(t) / np.cos(t / 2),
        "hypot(t, 1) + log10(1 + t)": lambda t: np.hypot(t, 1) + np.log10(1 + t),
        "heav(t - 1) + ceil(t)": lambda t: (t >= 1) + np.ceil(t),
    }
    lines = "\n".join(f"y{i}' = {text}" for i, text in enumerate(integrands))
    result = solve(equations(lines) + until(2) + table("integrator", method="taylor"))
    for i, (text, function) in enumerate(integrands.items()):
        exact = quad(function, 0, 2, points=[1], epsabs=1e-13)[0]
        assert end(result, f"y{i}") == pytest.approx([exact], abs=1e-9), text


def test_an_orbit_may_rest_where_sinc_is_zero_over_zero(solve):
    job = equations("x' = -x*sinc(x)") + table("initial", x=1) + until(60)
    exact = solve_ivp(lambda _, x: -np.sin(x), (0, 60), [1], rtol=1e-12, atol=0, method="DOP853")
    assert end(solve(job), "x") == pytest.approx([exact.y[0, -1]], 1e-8)


def test_a_branch_that_is_not_taken_may_have_no_value(solve):
    hertz = equations(
        "x'' = -1 + if(x < 0, 100*(-x)^1.5, 0)\ny' = if(x > 0, abs(log(x + 1e-3)), 0)"
    )
    energy = table("observables", E="x'^2/2 + x + if(x < 0, 40*(-x)^2.5, 0)")
    result = solve(hertz + energy + table("initial", x=2) + table("trajectory", duration=20))
    assert result.status == 0
    assert result.trajectory_x.min() < -0.3
    assert result.trajectory_E.values == pytest.approx(2, 1e-7)
    assert np.isfinite(result.trajectory_y).all()


def test_functions_take_arguments_and_a_jobs_own_names_win(solve):
    lines = """
    gate(v, h, k) = 1/(1 + exp((h - v)/k))
    twice(t) = 2*t
    rate = twice(gate(x, 0, sec))*sum
    x' = rate*and - not
    """
    names = table("parameters", sec=2, sum=3, **{"and": 1, "not": 0.5})
    result = solve(equations(lines) + names + until(1))
    exact = solve_ivp(
        lambda _, x: 6 / (1 + np.exp(-x / 2)) - 0.5, (0, 1), [0], rtol=1e-12, atol=1e-14
    )
    assert end(result, "x") == pytest.approx([exact.y[0, -1]], 1e-9)


def test_a_number_that_a_line_defines_can_be_swept(solve):
    result = solve(equations("k = 2\nx' = k") + table("sweep", k=[1, 3]) + until(1))
    assert end(result, "x") == [pytest.approx([1, 3])]


def test_an_exit_may_combine_conditions(solve):
    when = ["x < 0 and x' > 0", "t > 9 or x > 2"]
    result = solve(equations("x'' = -x") + table("initial", x=1) + table("escape", when=when))
    assert (result.escape_time.item(), result.exit.item()) == (pytest.approx(np.pi, 1e-9), 0)


def test_a_section_may_have_a_side_condition(solve):
    lines = """
    2*a'' + cos(a - b)*b'' + sin(a - b)*b'^2 + 2*9.8*sin(a) = 0
    b'' + cos(a - b)*a'' - sin(a - b)*a'^2 + 9.8*sin(b) = 0
    """
    result = solve(
        equations(lines, angles=["a", "b"])
        + table("initial", a=0.1, a_dot=-1, b_dot=3)
        + table("section", where="a = 0 and 2*a' + cos(b)*b' > 0", crossing="both")
        + table("bifurcation", transient=0, samples=4, max_period=0)
    )
    known = [0.294813, 0.687331, -0.671528, -0.210708]
    assert result.section_b.values == pytest.approx(known, abs=1e-6)


def test_a_negative_duration_runs_backwards(solve):
    job = equations("q' = w\nw' = -0.9*w*sqrt(w^2 + q^4/2) - q^3") + table(
        "initial", q=0.3, w=-0.05
    )
    result = solve(job + until(-5))
    assert result.time.values.tolist() == [0, -5]
    assert end(result, "q", "w") == pytest.approx([0.142375, 0.093732], abs=1e-6)


def test_backward_orbits_see_the_true_time(run_job, solve, cli):
    job = (
        equations("x' = cos(t)") + table("initial", t=1, x="sin(1)") + table("observables", now="t")
    )
    job += table("trajectory", duration=-2, transient=1, samples=3)
    job += table("escape", when=["x < -0.5"], duration=-10)
    result = solve(job)
    assert result.trajectory_now.values == pytest.approx([0, -1, -2])
    assert result.trajectory_x.values == pytest.approx(np.sin([0, -1, -2]), abs=1e-9)
    assert result.escape_time == pytest.approx(-1 - np.pi / 6, 1e-9)
    cli("verify", run_job(job))


def test_twins_part_backwards_where_they_converge_forwards(solve):
    job = equations("x' = -x") + table("initial", x=1) + table("sweep", T=[-20, 20])
    times = solve(job + table("divergence", duration="T")).divergence_time.values
    assert times.tolist() == [pytest.approx(np.log(1e-5), 1e-6), np.inf]


DOUBLE = """
[model]
lagrangian = "a'^2 + b'^2/2 + a'*b'*cos(a - b) + 2*g*cos(a) + g*cos(b)"
coordinates = ["a", "b"]
angles = ["a", "b"]
[parameters]
g = 9.81
[initial]
a = 2
b = 2
"""


def test_the_double_pendulum_from_its_lagrangian_flips_when_it_should(solve):
    result = solve(DOUBLE + table("escape", when=["abs(a) > pi or abs(b) > pi"]))
    assert result.escape_time == pytest.approx(4.8249855193, abs=1e-8)


def test_the_equations_that_check_shows_are_those_that_are_run(cli, solve, tmp_path):
    (tmp_path / "job.toml").write_text(DOUBLE + until(2))
    shown = cli("check", "job.toml", "--show-equations").stdout
    retyped = equations(shown) + DOUBLE[DOUBLE.index("[parameters]") :] + until(2)
    assert end(solve(retyped), "a", "b") == pytest.approx(
        end(solve(DOUBLE + until(2)), "a", "b"), 1e-8
    )


def test_the_spherical_pendulum_from_its_lagrangian_keeps_its_cone(solve):
    result = solve("""
        [model]
        lagrangian = "m*L^2*(theta'^2 + sin(theta)^2*phi'^2)/2 + m*g*L*cos(theta)"
        coordinates = ["theta", "phi"]
        [parameters]
        m = 2
        L = 0.7
        g = 9.81
        [initial]
        theta = 0.6
        phi_dot = "sqrt(g/(L*cos(theta)))"
        [trajectory]
        duration = 20
    """)
    assert result.trajectory_theta.values == pytest.approx(0.6, 1e-9)
    energy = 2 * G * 0.7 * (np.sin(0.6) * np.tan(0.6) / 2 - np.cos(0.6))
    assert result.trajectory_energy.values == pytest.approx(energy, 1e-9)


def test_dissipation_and_forces_give_the_forced_pendulum(solve):
    job = """
        [model]
        lagrangian = "phi'^2/2 + cos(phi)"
        coordinates = ["phi"]
        dissipation = "0.5*phi'^2/2"
        forces = { phi = "1.15*cos(2*t/3)" }
    """
    ours = end(solve(job + until(20)), "phi", "phi_dot")
    assert ours == pytest.approx(
        end(solve(builtin("forced-pendulum") + until(20)), "phi", "phi_dot"), 1e-8
    )


@pytest.mark.parametrize(("method", "order"), [("verlet", 2), ("yoshida6", 6)])
def test_a_separable_hamiltonian_takes_the_symplectic_methods(solve, method, order):
    job = """
        [model]
        hamiltonian = "sqrt(1 + p^2) + q^2/2"
        coordinates = ["q"]
        momenta = ["p"]
        [initial]
        q = 2
    """ + table("trajectory", duration=40, samples=41)
    errors = [
        np.ptp(solve(job + table("integrator", method=method, step=step)).trajectory_energy.values)
        for step in (0.1, 0.05)
    ]
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.2)
