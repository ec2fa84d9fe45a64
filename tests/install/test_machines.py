"""Machines that lack something: a compiler, a place to execute from, a library, or Python."""

import os
import re
import subprocess
import venv
from pathlib import Path

import pytest
import xarray as xr

ROOT = Path(__file__).parent.parent.parent
RESULT = ROOT / "tests/fixtures/format-1-followed.h5"
JOB = """
[model]
equations = "x'' = -sin(x) + exp(-x'^2)*cos(t)"
[sweep]
x = [0.5, 3]
[trajectory]
duration = 200
samples = 3
"""


def assert_interpreted_with_the_same_bits(done, folder, solve):
    assert re.search(r"warning: .*interpreted.* \d+ times", done.stderr)
    xr.testing.assert_identical(
        xr.load_dataset(folder / "job.h5", decode_timedelta=False), solve(JOB)
    )


def test_with_no_compiler_on_the_path_a_job_gives_the_same_bits(cli, tmp_path, solve):
    (tmp_path / "job.toml").write_text(JOB)
    done = cli("run", "job.toml", env={"PATH": "", "CHAOSWEEP_CXX": "", "CHAOSWEEP_CACHE": "empty"})
    assert "apt install g++" in done.stderr
    assert_interpreted_with_the_same_bits(done, tmp_path, solve)


def test_with_nowhere_to_execute_from_a_job_gives_the_same_bits(program, tmp_path, solve):
    (tmp_path / "job.toml").write_text(JOB)
    (tmp_path / "noexec").mkdir()
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mounted += ['mount -t tmpfs -o noexec tmpfs noexec && exec "$@"', "sh"]
    if subprocess.run([*mounted, "true"], cwd=tmp_path).returncode != 0:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("cannot mount in a namespace here")
    done = subprocess.run(
        [*mounted, program, "run", "job.toml"],
        cwd=tmp_path,
        env=os.environ | {"CHAOSWEEP_CACHE": "noexec", "TMPDIR": "noexec"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "noexec" in done.stderr
    assert_interpreted_with_the_same_bits(done, tmp_path, solve)


def test_a_python_without_the_packages_is_named(cli, tmp_path):
    venv.create(tmp_path / "bare")
    bare = {"CHAOSWEEP_PYTHON": "bare/bin/python"}
    message = cli("plot", RESULT, "-o", "figure.png", env=bare, status=1).stderr
    assert re.fullmatch(
        r"chaosweep: error: figures need the Python package .*bare/bin/python lacks.*\n", message
    )
