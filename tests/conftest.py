"""Fixtures that run the built program as a user would."""

import itertools
import os
import subprocess
import sys
import sysconfig
from functools import partial
from pathlib import Path

import pytest
import xarray as xr
from machine import lacks

ROOT = Path(__file__).parent.parent
NVIDIA = Path(sysconfig.get_path("purelib")) / "nvidia/cu13"


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("CHAOSWEEP_PROGRAM", ROOT / "build/release/bin/chaosweep"))


@pytest.fixture(scope="session")
def sanitized(program):
    """ASan reserves terabytes of addresses, which neither qemu nor a memory cap allows."""
    return b"__asan_init" in program.read_bytes()


@pytest.fixture
def emulable(sanitized):
    if sanitized:
        pytest.skip("qemu cannot run a program with ASan")


@pytest.fixture(scope="session")
def double(tmp_path_factory):
    """The environment of a machine with a GPU, which is tests/gpu/driver.cpp."""
    if not (NVIDIA / "include/cuda.h").exists():
        lacks("NVRTC and cuda.h, from the package's extra `test`")
    folder = tmp_path_factory.mktemp("driver")
    flags = ["-std=c++20", "-shared", "-fPIC", "-isystem", NVIDIA / "include"]
    command = ["c++", *flags, ROOT / "tests/gpu/driver.cpp", "-o", folder / "libcuda.so.1"]
    subprocess.run(command, check=True)
    return {
        "LD_LIBRARY_PATH": f"{folder}:{NVIDIA / 'lib'}",
        "DOUBLE_PYTHON": sys.executable,
        "DOUBLE_TRANSLATOR": str(ROOT / "tests/gpu/translate.py"),
        "DOUBLE_FOLDER": str(folder),
    }


def run_program(program, folder, *arguments, status=0, env=None, **options):
    done = subprocess.run(
        [program, *map(str, arguments)],
        cwd=folder,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture
def cli(program, tmp_path):
    """Runs the program in the test's folder, and checks its exit status."""
    return partial(run_program, program, tmp_path)


@pytest.fixture(scope="session")
def run_job(program, tmp_path_factory):
    """Runs a job's text, and returns the path of its result."""
    folder = tmp_path_factory.mktemp("results")
    numbers = itertools.count()

    def run(text, *arguments, env=None):
        job = folder / f"job{next(numbers)}.toml"
        job.write_text(text, encoding="utf-8")
        run_program(program, folder, "run", job, "--quiet", *arguments, env=env)
        return job.with_suffix(".h5")

    return run


@pytest.fixture(scope="session")
def solve(run_job):
    """Runs a job's text, and returns its result."""

    def run(text, *arguments, env=None):
        return xr.load_dataset(run_job(text, *arguments, env=env), decode_timedelta=False)

    return run
