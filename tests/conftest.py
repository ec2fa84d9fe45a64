"""Fixtures that run the built program as a user would."""

import itertools
import os
import subprocess
from functools import partial
from pathlib import Path

import pytest
import xarray as xr

ROOT = Path(__file__).parent.parent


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
