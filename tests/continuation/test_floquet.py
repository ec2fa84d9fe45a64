"""[floquet]: single solutions, stable or not, and their multipliers."""

import numpy as np
import pytest
import xarray as xr
from jobs import builtin, equations, table
from pytest import approx


def multipliers(result):
    return result.multiplier_modulus.values * np.exp(1j * result.multiplier_argument.values)


def test_mathieus_equation_has_its_multipliers(run_job, cli):
    model = equations("x'' = -(a - cos(2*t))*x", period="pi")
    path = run_job(model + table("sweep", a=[1, 2]) + "[floquet]")
    result = xr.load_dataset(path, decode_timedelta=False)
    unstable, stable = multipliers(result)
    assert unstable == approx([-2.1465565, -0.4658624], abs=1e-6)
    assert stable == approx([-0.3985643 + 0.9171404j, -0.3985643 - 0.9171404j], abs=1e-6)
    assert result.floquet_unstable.values.tolist() == [1, 0]
    assert result.floquet_exponent.values == approx([np.log(2.1465565) / np.pi, 0], abs=1e-7)
    assert "floquet: passed" in cli("verify", path).stdout


def test_duffings_unstable_cycle_is_found_and_replayed(run_job, cli, tmp_path):
    model = builtin("duffing", delta=0.1, alpha=1, beta=1, gamma=0.3, omega=1.5)
    path = run_job(model + table("initial", x=-0.9, x_dot=1.1) + "[floquet]")
    result = xr.load_dataset(path, decode_timedelta=False)
    assert [result.floquet_x, result.floquet_x_dot] == approx([-0.9378404, 1.1220955], abs=1e-6)
    assert multipliers(result)[0] == approx(1.817, abs=1e-3)
    assert multipliers(result).prod() == approx(np.exp(-0.1 * 2 * np.pi / 1.5))
    cli("replay", path, "-o", "orbit.h5")
    orbit = xr.load_dataset(tmp_path / "orbit.h5", decode_timedelta=False).trajectory_x.values
    assert orbit[[0, -1]] == approx(-0.9378404, abs=1e-6)


def test_lorenzs_rest_points_and_its_shortest_cycle(solve):
    rest = solve(
        builtin("lorenz")
        + table("sweep", x=[0.1, 9])
        + table("initial", y=8, z=25)
        + table("floquet", period=0)
    )
    assert rest.floquet_z.values == approx([0, 27], abs=1e-9)
    root = np.sqrt(1201) / 2
    assert rest.eigenvalue_real.values[0] == approx([root - 5.5, -8 / 3, -root - 5.5])
    assert rest.eigenvalue_imag.values[1] == approx([10.1945052, -10.1945052, 0])
    # Viswanath, Nonlinearity 16, 1035 (2003).
    cycle = solve(builtin("lorenz") + table("initial", x=-13.7, y=-19.5, z=27) + "[floquet]")
    assert float(cycle.floquet_cycle_time) == approx(1.5586522107)
    assert multipliers(cycle)[:2] == approx([4.7129473, 1])


@pytest.mark.thorough
def test_a_stiff_cycle(solve):
    result = solve(equations("x'' = 1000*(1 - x^2)*x' - x") + table("initial", x=2) + "[floquet]")
    assert float(result.floquet_cycle_time) == approx(1614.40112)


@pytest.mark.thorough
def test_a_point_with_no_solution_has_no_values(solve):
    result = solve(
        equations("x' = a + x^2")
        + table("sweep", a=[-1, 1])
        + table("initial", x=3)
        + table("floquet", period=0)
    )
    assert result.floquet_unstable.values.tolist() == [1, -1]
    assert result.floquet_x.values == approx([1, np.nan], nan_ok=True)
