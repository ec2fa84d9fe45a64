"""The program on older x86 CPUs, under emulation."""

import platform
import subprocess

import pytest
import xarray as xr
from jobs import axis, pendulum, table
from machine import find

JOB = (
    pendulum(forcing="tanh(3*cos(omega_f*t))")
    + "[sweep]\n"
    + axis("F_d", 0.9, 1.2, 5)
    + table("bifurcation", transient="20 periods", samples=4, max_period=0)
)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the emulated CPUs are x86")
@pytest.mark.usefixtures("emulable")
@pytest.mark.parametrize(
    ("cpu", "isa"), [("Nehalem", "scalar"), ("SandyBridge", "scalar"), ("Haswell", "avx2")]
)
def test_each_cpu_gets_its_instruction_set_and_the_same_bits(program, solve, tmp_path, cpu, isa):
    (tmp_path / "job.toml").write_text(JOB)
    command = [find("qemu-x86_64"), "-cpu", cpu, program, "run", "job.toml", "--threads=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert f"{isa})" in done.stderr
    assert ("no FMA" in done.stderr) == (isa == "scalar")
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "job.h5"), solve(JOB))
