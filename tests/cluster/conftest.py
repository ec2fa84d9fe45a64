"""Jobs of some dozens of tiles, each with the data of an unbroken run on one thread."""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from jobs import EXAMPLES, axis, pendulum, table
from machine import lacks, namespaces, started
from stored import bits


def diagram(points, transient):
    strobes = table("bifurcation", transient=f"{transient} periods", samples=32, max_period=4)
    return pendulum() + "[sweep]\n" + axis("F_d", 1, 1.5, points) + strobes


def basins(drives, side):
    starts = axis("phi", -3, 3, side) + axis("phi_dot", -3, 3, side)
    return pendulum() + table("sweep", F_d=drives) + starts + "[basins]\n"


JOBS = {
    "bifurcation": diagram(3000, 10),
    "basins": basins([1.35, 1.46], 40),
    # These last long enough for a test to catch each of three processes in its tiles.
    "long bifurcation": diagram(6000, 200),
    "long basins": basins([1.35, 1.46], 220),
    "slices": basins([0.3 + i / 50 for i in range(22)] + [1.35, 1.36], 8),
    "skeleton": diagram(600, 50) + table("continuation", max_period=4),
    # One tile, which only blocks can save.
    "lines": pendulum()
    + table("sweep", q=[0.5, 0.51])
    + axis("F_d", 1, 1.5, 300)
    + table("bifurcation", transient="400 periods", samples=4, max_period=0, follow="both")
    + table("escape", when=["phi > 10"], duration=50),
}


class Sweep(NamedTuple):
    job: Path
    result: Path
    expected: dict

    def is_right(self):
        """The result is that of an unbroken run, and nothing else is left of the work."""
        return bits(self.result) == self.expected and not Path(f"{self.result}.parts").exists()


@pytest.fixture(scope="session")
def unbroken(run_job):
    return cache(lambda name: bits(run_job(JOBS[name], "--threads", 1)))


@pytest.fixture
def sweep_of(unbroken, tmp_path):
    """Writes a job as job.toml in the test's folder."""

    def write(name):
        (tmp_path / "job.toml").write_text(JOBS[name], encoding="utf-8")
        return Sweep(tmp_path / "job.toml", tmp_path / "job.h5", unbroken(name))

    return write


@pytest.fixture(params=["bifurcation", "basins"])
def sweep(request, sweep_of):
    return sweep_of(request.param)


@pytest.fixture(params=["long bifurcation", "long basins"])
def long_sweep(request, sweep_of):
    return sweep_of(request.param)


@pytest.fixture
def start(program, tmp_path):
    """Starts the program in the test's folder, for the length of a `with` block."""
    return lambda *arguments, **options: started([program, *arguments], cwd=tmp_path, **options)


@pytest.fixture
def mpi_program(program):
    path = program.with_name("chaosweep-mpi")
    return path if path.exists() else lacks("a build of chaosweep-mpi")


@pytest.fixture
def inside():
    with namespaces() as own:
        yield own


@pytest.fixture
def manual(program, tmp_path, request):
    """The commands that a page of docs/ leaves to this test's file, and their environment."""
    (tmp_path / "examples").symlink_to(EXAMPLES)

    def commands(page):
        text = (EXAMPLES.parent / "docs" / page).read_text(encoding="utf-8")
        blocks = re.findall(rf"run by: \S*/{request.path.name} -->\n```sh\n(.*?)```", text, re.S)
        assert blocks
        return ["env", f"PATH={program.parent}:{os.environ['PATH']}", "sh", "-ec", "".join(blocks)]

    return commands
