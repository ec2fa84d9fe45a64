"""A change of units, or a state that touches no other, changes no answer.

Every job takes the default settings. CHAOSWEEP_UNIT_DRAWS sets the number of seeded draws.
"""

import os
import random
from pathlib import Path

import numpy as np
import pytest
import tomllib
from rescale import Units

from chaosweep.job_file import write_job

pytestmark = pytest.mark.thorough

DRAWS = int(os.environ.get("CHAOSWEEP_UNIT_DRAWS", "3"))
PUBLISHED = tomllib.loads(Path(__file__).with_name("models.toml").read_text(encoding="utf-8"))
BUILTIN_FILES = sorted((Path(__file__).parents[2] / "src/model/builtin").glob("*.toml"))
BUILTIN_SWEEPS = {
    "forced-pendulum": {"sweep": {"F_d": [0.9, 1.07, 1.15, 1.35]}},
    "duffing": {"sweep": {"gamma": [0.1, 0.25, 0.4]}},
    "lorenz": {"sweep": {"rho": [0.5, 10, 28, 160]}},
    "rossler": {"sweep": {"c": [2.5, 3.5, 4, 5.7]}},
    "van-der-pol": {"sweep": {"omega": [1, 1.5]}},
    # Between these, chaotic orbits stick to islands for longer than any error can show.
    "henon-heiles": {"sweep": {"E": [0.08, 0.165]}},
    "magnetic-pendulum": {"basins": {"x": [-0.6, -0.4, 0.9], "y": [-0.8, 0.1, 0.9]}},
}


def builtin(path):
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    kept = {name: tables.get(name, {}) for name in ("model", "parameters", "initial")}
    return kept | BUILTIN_SWEEPS.get(path.stem, {})


def can_be_rescaled(path):
    """`Units` rewrites differential equations in single states, and knows of no events."""
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    equations = tables["model"].get("equations")
    return equations and "[" not in equations and "events" not in tables


MODELS = PUBLISHED | {path.stem: builtin(path) for path in BUILTIN_FILES if can_be_rescaled(path)}


@pytest.fixture
def in_many_units(solve, tmp_path):
    """Yields a job's result as written and in other units, with the unit of time."""

    def run(job):
        write_job(job, tmp_path / "job.toml")
        return solve((tmp_path / "job.toml").read_text(encoding="utf-8"))

    def results(name, job):
        seeded = random.Random(name)
        units = Units(job)
        plain = run(job)
        other = units.rewritten(bystander_first=seeded.random() < 0.5)
        for state in set(job.get("sweep", {})) & {*units.states, *units.velocities}:
            other["initial"][state] = f"{units.of(state)}*{state}_start"
            other["sweep"] = {
                f"{key}_start" if key == state else key: values
                for key, values in other["sweep"].items()
            }
        for _ in range(DRAWS):
            drawn = units.drawn(seeded)
            print(drawn)
            yield plain, run(other | {"parameters": other["parameters"] | drawn}), drawn["unit_t"]

    return results


def without(job, *tables):
    return {name: table for name, table in job.items() if name not in tables}


def cycle_times(result):
    times = result.return_time.values.reshape(-1, result.sizes["sample"])
    cycles = zip(times, result.period.values.flat, result.regime.values.flat, strict=True)
    return np.array([row[-period:].sum() for row, period, regime in cycles if regime == 1])


@pytest.mark.parametrize("name", MODELS)
def test_periods_and_exponents(in_many_units, name):
    job = without(MODELS[name], "basins") | {"bifurcation": {}, "lyapunov": {"exponents": 1}}
    for plain, other, unit in in_many_units(name, job):
        assert (plain.status == 0).all()
        for variable in ("status", "regime", "period"):
            np.testing.assert_array_equal(other[variable], plain[variable], err_msg=variable)
        if "return_time" in plain:
            np.testing.assert_allclose(cycle_times(other) / unit, cycle_times(plain), rtol=1e-4)
        # The uncoupled state has the exponent -1. Over a finite time, the norm leaves a bias.
        expected = np.maximum(plain.lyapunov.values, -1)
        error = plain.lyapunov_error.values + other.lyapunov_error.values * unit
        difference = np.abs(other.lyapunov.values * unit - expected)
        assert (difference <= 4 * error + 2e-3).all(), (expected, difference, error)


@pytest.mark.parametrize("name", [name for name, job in MODELS.items() if "basins" in job])
def test_basins(in_many_units, name):
    job = without(MODELS[name], "sweep") | {"sweep": MODELS[name]["basins"], "basins": {}}
    for plain, other, unit in in_many_units(name, job):
        assert plain.sizes["attractor"] > 1
        assert (plain.basin >= 0).all()
        for variable in ("basin", "attractor_kind", "attractor_period"):
            np.testing.assert_array_equal(other[variable], plain[variable], err_msg=variable)
        expected = np.maximum(plain.attractor_lyapunov, -1)
        np.testing.assert_allclose(other.attractor_lyapunov * unit, expected, rtol=1e-4)


@pytest.mark.parametrize("name", ["duffing", "rossler"])
def test_statistics_and_spectra(in_many_units, name):
    job = MODELS[name] | {"statistics": {"of": ["x"]}, "spectrum": {"of": "x"}, "bifurcation": {}}
    for plain, other, unit in in_many_units(name, job):
        cycles = (plain.regime == 1).values
        assert cycles.sum() >= 2
        crests = [((each.max_x - each.mean_x) / each.std_x)[cycles] for each in (plain, other)]
        np.testing.assert_allclose(*crests, rtol=1e-6)
        frequencies = (other.dominant_frequency * unit, plain.dominant_frequency)
        np.testing.assert_allclose(*(each[cycles] for each in frequencies), rtol=1e-4)
