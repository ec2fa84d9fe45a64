"""A job just inside each limit of the manual runs in 2 GB of address space.

The two largest models take a minute each, and run only if CHAOSWEEP_LARGEST_MODELS is set.
"""

import os
import resource

import pytest
from jobs import axis, builtin, equations, pendulum, table, until

pytestmark = pytest.mark.thorough

MEMORY_CAP = 2 * 10**9
RUN = until(0.01)
DECAY = equations("x' = -x") + table("initial", x=1)


def lines(template, count):
    return "".join(template.format(i=i, next=i + 1) + "\n" for i in range(count))


def ring(states):
    return equations("x[i]' = x[i+1] - 2*x[i]") + table("indices", i=states) + table("initial", x=1)


def summing(count):
    """A model that uses so many parameters."""
    return equations("x' = -x" + "".join(f" + p{i}" for i in range(count)))


JOBS = {
    "job file": DECAY + RUN + "#" * (2**20 - 200),
    "keys": summing(5000) + RUN + "[parameters]\n" + lines("p{i} = 2", 5000),
    "names in points": summing(4096) + RUN + "[points]\ncount = 2\n" + lines("p{i} = [0, 1]", 4096),
    "brackets": equations("x' = " + "(" * 195 + "-x" + ")" * 195) + RUN,
    "states": ring(4096) + RUN,
    "indices": equations("x' = -x" + "".join(f" + sum(i{n}, i{n})" for n in range(16)))
    + "[indices]\n"
    + lines("i{i} = 2", 16)
    + RUN,
    "elements": equations("x' = -x + a[3, 5]")
    + table("indices", i=1024, j=1024)
    + '[parameters]\n"a[i, j]" = "i + j"\n'
    + RUN,
    "operands": equations("x[i]' = sum(j, sin(x[j] - x[i]))", angles=["x"])
    + table("indices", i=810, j=810)
    + RUN,
    "operations": equations("x[i]' = sum(j, x[i]*x[j]/(1 + i + j))")
    + table("indices", i=315, j=315)
    + RUN,
    "events": DECAY + lines("[[events]]\nwhen = 'x = {i}'\nset = {{ x = 0.5 }}", 256) + RUN,
    "order": equations("x" + "'" * 8 + " = -x") + RUN,
    "coupled equations": equations(
        lines("20*x{i}'' + " + " + ".join(f"x{n}''" for n in range(16)) + " = -x{i}", 16)
    )
    + RUN,
    "axes": summing(24) + RUN + "[sweep]\n" + lines("p{i} = [1]", 24),
    "followed axis": builtin("logistic")
    + "[sweep]\n"
    + axis("r", 3, 4, 10**6)
    + table("bifurcation", transient=0, samples=1, max_period=0, follow="up"),
    "samples": DECAY + table("trajectory", duration=1, samples=10**7),
    "samples of a spectrum": DECAY + table("spectrum", transient=0, duration=1, samples=10**7),
    "samples of a section": builtin("henon") + table("bifurcation", samples=10**7),
    "bytes of a point": ring(7) + table("trajectory", duration=1, samples=9_580_000),
    "max_period": builtin("logistic") + table("bifurcation", max_period=4096),
    "max_period of branches": builtin("logistic")
    + table("sweep", r=[2.5, 3.5])
    + table("continuation", max_period=256),
    "states of a solution": ring(256) + table("floquet", period=0),
    "states of ftle": ring(64) + table("ftle", duration=0.01),
    "exponents": ring(64) + table("lyapunov", transient=0, duration=0.01),
    "slices": builtin("logistic")
    + "[sweep]\nx = [0.3, 0.4]\n"
    + axis("r", 2, 2.5, 10**4)
    + "[basins]",
}


@pytest.fixture
def capped(cli, tmp_path, sanitized):
    if sanitized:
        pytest.skip("ASan reserves terabytes of addresses")

    def run(job, *arguments):
        (tmp_path / "job.toml").write_text(job)
        done = cli(
            *("run", "job.toml", "--threads=2", *arguments),
            # The compiler is a process of its own, and would only make these tests slow.
            env={"CHAOSWEEP_CXX": "none"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
        )
        (tmp_path / "job.h5").unlink()
        return done.stderr

    return run


@pytest.mark.parametrize("limit", JOBS)
def test_a_job_at_a_limit_runs(capped, limit):
    if limit in ("operands", "operations") and "CHAOSWEEP_LARGEST_MODELS" not in os.environ:
        pytest.skip("CHAOSWEEP_LARGEST_MODELS is not set")
    assert "failed" not in capped(JOBS[limit])


def test_a_table_of_points_at_its_limits_runs(capped, tmp_path):
    (tmp_path / "starts.csv").write_text("phi,q\n" + f"0.{'1' * 23},0.{'5' * 23}\n" * 2_000_000)
    assert "2000000 points" in capped(pendulum() + RUN + table("points", file="starts.csv"))
