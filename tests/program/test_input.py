"""The ways to write a job, and that each means what it says."""

import numpy as np
import pytest
import xarray as xr
from jobs import axis, builtin, end, equations, pendulum, table, until

DECAY = equations("x' = -k*x")
ORBIT = table("trajectory", duration=20, samples=5)
MODEL = DECAY + table("parameters", k=1) + table("initial", x=2) + table("units", x="m")


@pytest.fixture
def solve_here(cli, tmp_path):
    """Runs a job that lies in a folder of its own, among other files."""

    def run(job, **files):
        (tmp_path / "jobs").mkdir()
        (tmp_path / "jobs/job.toml").write_bytes(job if isinstance(job, bytes) else job.encode())
        for name, text in files.items():
            (tmp_path / f"jobs/{name}.toml").write_text(text, encoding="utf-8")
        cli("run", "jobs/job.toml")
        return xr.load_dataset(tmp_path / "job.h5", decode_timedelta=False)

    return run


def test_a_job_overrides_its_model_file_key_by_key(solve_here):
    job = table("model", file="decay.toml") + table("parameters", k=3) + until(1)
    result = solve_here(job, decay=MODEL)
    assert end(result, "x") == pytest.approx([2 * np.exp(-3)], abs=1e-9)
    assert result.trajectory_x.units == "m"


def test_a_model_file_may_build_on_another(solve_here):
    raised = table("model", file="decay.toml") + table("initial", x=5)
    result = solve_here(table("model", file="raised.toml") + until(1), decay=MODEL, raised=raised)
    assert end(result, "x") == pytest.approx([5 / np.e], abs=1e-9)


def test_a_fault_in_a_model_file_is_reported_in_that_file(cli, tmp_path):
    (tmp_path / "decay.toml").write_text(equations("x' = -kk*x") + table("parameters", k=1))
    (tmp_path / "job.toml").write_text(table("model", file="decay.toml") + until(1))
    assert "decay.toml:3:" in cli("run", "job.toml", status=2).stderr


@pytest.mark.parametrize("name", ["forced-pendulum", "spherical-pendulum"])
def test_a_printed_built_in_is_the_same_model(cli, solve, solve_here, name):
    copy = solve_here(table("model", file="copy.toml") + ORBIT, copy=cli("models", name).stdout)
    xr.testing.assert_identical(copy, solve(builtin(name) + ORBIT))


def test_a_default_that_the_job_overrides_is_never_evaluated(solve):
    result = solve(builtin("spherical-pendulum", theta0="120*deg", phi_dot0=1) + ORBIT)
    assert result.status == 0
    assert result.trajectory_z[0] == pytest.approx(0.5)


def test_set_takes_toml_or_else_a_string(solve):
    settings = ["parameters.q=0.4", "parameters.omega_f=3/5", "sweep.F_d.points=3"]
    result = solve(
        pendulum() + "[sweep]\n" + axis("F_d", 1, 2, 100) + until(1),
        *(word for setting in settings for word in ("--set", setting)),
        *("--set", "trajectory.duration=2 periods", "--set", "sweep.phi=[0, 'pi/2']"),
    )
    written = pendulum(q=0.4, omega_f="3/5") + "[sweep]\n" + axis("F_d", 1, 2, 3)
    xr.testing.assert_equal(result, solve(written + "phi = [0, 'pi/2']" + until("2 periods")))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("{ from = 0.1, to = 0.7, points = 7 }", np.linspace(0.1, 0.7, 7)),
        ("{ from = 2, to = -1, points = 4 }", [2, 1, 0, -1]),
        ("{ from = 3, to = 4, points = 1 }", [3]),
        ('{ from = 0, to = "pi", points = 4, endpoint = false }', np.arange(4) * np.pi / 4),
        ('{ from = 1e-3, to = 10, points = 5, scale = "log" }', np.logspace(-3, 1, 5)),
        ('{ from = -1, to = -8, points = 3, scale = "log", endpoint = false }', [-1, -2, -4]),
        ('[1.07, "2/3", "30*deg", 0]', [1.07, 2 / 3, np.pi / 6, 0]),
    ],
)
def test_an_axis_has_the_values_that_it_says(solve, text, values):
    result = solve(DECAY + table("initial", x=1) + f"[sweep]\nk = {text}" + until(1))
    np.testing.assert_allclose(result.k, values, rtol=1e-14)
    np.testing.assert_allclose(end(result, "x")[0], np.exp(-result.k), rtol=1e-8, atol=1e-9)


def test_axes_are_dimensions_in_the_order_written(solve):
    axes = table("sweep", c=[1, 2], x=[3, 4, 5], k=[0.5, 1, 1.5, 2], t=[0, 1, 2, 3, 4])
    result = solve(equations("x' = c*t - k") + table("parameters", k=9) + axes + until(2))
    assert result.trajectory_x.dims == ("c", "x", "k", "t", "time")
    exact = result.x + result.c * (2 * result.t + 2) - 2 * result.k
    assert abs(result.trajectory_x.isel(time=-1) - exact).max() < 1e-12


def test_an_initial_value_may_use_parameters_and_other_starts(solve):
    starts = table("initial", x="2*y + z", y="z*sigma") + table("sweep", z=[1, 2], sigma=[3, 10])
    start = solve(builtin("lorenz") + starts + until(0.1)).isel(time=0)
    assert start.trajectory_y.values.tolist() == [[3, 10], [6, 20]]
    assert start.trajectory_x.values.tolist() == [[7, 21], [14, 42]]


def test_expressions_follow_the_rules_of_mathematics(solve):
    values = {
        "2/3": 2 / 3,
        "-2^2": -4,
        "2^3^2": 512,
        "2**-1": 0.5,
        "(-2)^3": -8,
        "8/4/2": 1,
        "1 - 2 - 3": -4,
        "180*deg": np.pi,
        "mod(-1, 3)": 2,
        "floor(-0.5)": -1,
        "sign(0)": 0,
        "atan2(1, -1)": 0.75 * np.pi,
        "min(1, 2) + max(3, 4)": 5,
        "log(exp(2))": 2,
    }
    result = solve(DECAY + table("parameters", k=1) + table("sweep", x=list(values)) + until(1))
    np.testing.assert_allclose(result.x, list(values.values()), rtol=1e-15)


def test_greek_names_are_kept_in_the_result(solve):
    model = equations("θ'' = -ω^2*θ  # a spring") + '[initial]\n"θ" = 1\n'
    result = solve(model + '[sweep]\n"ω" = [1, 2]' + until(1))
    np.testing.assert_allclose(end(result, "θ")[0], np.cos(result["ω"]), atol=1e-9)
    np.testing.assert_allclose(end(result, "θ_dot")[0], [-np.sin(1), -2 * np.sin(2)], atol=1e-9)


@pytest.mark.parametrize(
    "text", ["2*x'' + 0.4*x' + 2*x = 0", "x'' + x = -0.2*x_dot", "x' = v\nv' = -0.2*x' - x"]
)
def test_an_equation_means_the_same_however_it_is_arranged(solve, text):
    omega = np.sqrt(0.99)
    exact = np.exp(-0.3) * (np.cos(3 * omega) + 0.1 / omega * np.sin(3 * omega))
    result = solve(equations(text) + table("initial", x=1) + until(3))
    assert end(result, "x") == pytest.approx([exact], abs=1e-9)


def test_lagranges_equations_are_solved_for_the_accelerations(solve):
    typed = equations(
        "2*a'' + cos(a - b)*b'' + sin(a - b)*b'^2 + 2*9.81*sin(a) = 0\n"
        "b'' + cos(a - b)*a'' - sin(a - b)*a'^2 + 9.81*sin(b) = 0"
    )
    ours = end(solve(typed + table("initial", a=2, b=2) + until(2)), "a", "b")
    theirs = end(solve(builtin("double-pendulum") + until(2)), "theta1", "theta2")
    assert ours == pytest.approx(theirs, abs=1e-7)


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16-le", "\r\n"), ("utf-16-be", "\n")],
)
def test_a_job_saved_on_windows_is_the_same_job(solve, solve_here, encoding, newline):
    job = "# Décroissance\n" + MODEL + until(1)
    mark = "\ufeff" if "16" in encoding else ""
    saved = (mark + job.replace("\n", newline)).encode(encoding)
    xr.testing.assert_identical(solve_here(saved), solve(job))


SPRING = table("parameters", q=0.25) + '"ω" = 2\n' + table("initial", x=1)


@pytest.mark.parametrize(
    "text",
    [
        "x″ = −q·x′ − ω²×x + cos(π⋅t)",
        "ẍ + q*ẋ + ω^2*x = cos(pi*t)",
        "x\u0308\u00a0=\u2009–q*x\u0307 - ω**2*x + cos(180°*t)",
        "d²x/dt² + q*dx/dt + ω²*x = cos(π*t)",
        "d^2x/dt^2 = -q.*dx/dt - ω.^2.*x + cos(4*arctan(1)*t);",
        "d2x/dt2 = -q*x’ - √(ω^4)*x + np.cos(math.pi*t)",
        "x''(t) + q*x'(t) + exp(2*ln(ω))*x(t) = cos(pi*t)",
        "½*x'' + ½*(𝑞*𝑑𝑥/𝑑𝑡 + 𝜔²*𝑥) = cos(𝜋*𝑡)/2",
    ],
)
def test_an_equation_pasted_from_a_paper_or_a_script_is_the_plain_one(solve, text):
    slow = table("integrator", method="odeint-rkf78") + until(3)
    plain = solve(equations("x'' = -q*x' - ω^2*x + cos(pi*t)") + SPRING + slow)
    pasted = solve(equations(text) + SPRING + slow)
    assert end(pasted, "x", "x_dot") == pytest.approx(end(plain, "x", "x_dot"), abs=1e-9)


def test_names_that_other_languages_reserve_are_free(solve):
    names = {"lambda": 1, "gamma": 2, "I": 3, "e": 4}
    result = solve(equations("x' = lambda + gamma*I^e") + table("parameters", **names) + until(1))
    assert end(result, "x") == pytest.approx([163])


def test_a_job_copied_from_a_web_page_is_the_same_job(solve):
    def job(start, axis, samples):
        return f"{DECAY}[initial]\nx = {start}\n[sweep]\nk = {axis}\n[trajectory]\n{samples}\n"

    plain = job("-0.5", "{ from = 1, to = 2, points = 3, endpoint = false }", "samples = 4")
    typed = job("−.5", '{ from = 1., to = 2, points = "3", endpoint = False }', 'samples = "4"')
    pasted = "```toml\n" + typed.replace(" ", "\u00a0") + "```\n"
    xr.testing.assert_equal(solve(pasted), solve(plain))
