"""Large systems, whose kernels loop over tables of their operations."""

import numpy as np
import pytest
from jobs import equations, table


def lorenz_96(size):
    lines = [
        f"x{i}' = (x{(i + 1) % size} - x{(i - 2) % size})*x{(i - 1) % size} - x{i} + 8"
        for i in range(size)
    ]
    return equations("\n".join(lines)) + table("initial", x0=0.1)


@pytest.mark.parametrize("method", ["taylor", "dop853"])
def test_the_loops_give_the_bits_of_the_interpreter(cli, solve, tmp_path, method):
    job = (
        lorenz_96(12)
        + table("lyapunov", transient=1, duration=3)
        + table("integrator", method=method)
    )
    (tmp_path / "job.toml").write_text(job)
    assert "switch (row[0])" in cli("check", "job.toml", "--show-kernel").stdout
    interpreted = solve(
        job, env={"CHAOSWEEP_CXX": "/no/compiler", "CHAOSWEEP_CACHE": str(tmp_path / "cache")}
    )
    np.testing.assert_array_equal(solve(job).lyapunov, interpreted.lyapunov)


@pytest.mark.thorough
def test_the_spectrum_of_64_states_sums_to_the_divergence(solve):
    result = solve(lorenz_96(64) + table("lyapunov", transient=2, duration=2))
    assert result.lyapunov.sum().item() == pytest.approx(-64, rel=1e-7)


def test_a_long_compile_shows_its_elapsed_time(cli, tmp_path):
    compiler = tmp_path / "slow"
    compiler.write_text("#!/bin/sh\nsleep 2.5\nexit 1\n")
    compiler.chmod(0o755)
    (tmp_path / "job.toml").write_text('model.name = "lorenz"\ntrajectory.duration = 1\n')
    env = {"CHAOSWEEP_CXX": str(compiler), "CHAOSWEEP_CACHE": "/dev/null"}
    assert "compiling the kernel: 2 s" in cli("run", "job.toml", "--json", env=env, status=1).stdout
