"""[continuation] beside AUTO-07p: the same special points, and the CPU time to find them."""

import itertools
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import auto
import xarray as xr
from auto import STOP, Constants, Equations, Point, Run

PROGRAM = Path(__file__).parent.parent / "build/release/bin/chaosweep"
FOLD, DOUBLING, BRANCH_POINT, HOPF = 1, 2, 4, 5
AGREEMENT = 1e-6
REPEATS = 5
TOLERANCES = {"DS": 0.01, "DSMIN": 1e-6, "EPSL": 1e-7, "EPSU": 1e-7, "EPSS": 1e-6, "ITMX": 12}


@dataclass(frozen=True)
class Problem:
    job: str
    equations: Equations
    constants: Constants
    runs: Sequence[Run]
    # The kinds of the special points that both must find, in the order of AUTO's runs.
    kinds: Sequence[int]
    # Of the parameter, in AUTO's equations.
    unit: float = 1


RESTS = {"IPS": 1, "ISP": 2, "ILP": 1}
CYCLES = {"IPS": 2, "ICP": [1, 11], "ISP": 2, "ILP": 1}
CASCADE = [Run(CYCLES | {"ISW": -1}, DOUBLING, length) for length in (2, 4, 8)]


def driven(rate: str, slopes: str, frequency: str, by_parameter: str, first: str) -> Equations:
    """AUTO takes the drive from an oscillator, and starts where the drive is 0 and the orbit known."""
    return Equations(
        f"""s = 1 - u(3)**2 - u(4)**2; w = {frequency}
        f(1) = u(2); f(2) = {rate}; f(3) = s*u(3) - w*u(4); f(4) = s*u(4) + w*u(3)""",
        f"""dfdu(1, 2) = 1; {slopes}
        dfdu(3, 3) = s - 2*u(3)**2; dfdu(3, 4) = -2*u(3)*u(4) - w
        dfdu(4, 3) = -2*u(3)*u(4) + w; dfdu(4, 4) = s - 2*u(4)**2""",
        by_parameter,
        f"""{first}; p = 8*atan(1d0); par(11) = p/({frequency})
        u(1:2) = 0; u(3) = cos(p*t); u(4) = sin(p*t)""",
    )


PROBLEMS = {
    "Duffing's resonance": Problem(
        """model.name = "duffing"
        parameters = { delta = 0.1, alpha = 1, beta = 1, gamma = 0.3 }
        sweep.omega = { from = 1, to = 2, points = 100 }""",
        driven(
            "-u(1) - u(1)**3 - 0.1d0*u(2) + par(2)*u(3)",
            "dfdu(2, 1) = -1 - 3*u(1)**2; dfdu(2, 2) = -0.1d0; dfdu(2, 3) = par(2)",
            "par(1)",
            "dfdp(3, 1) = -u(4); dfdp(4, 1) = u(3); dfdp(:, 2) = 0; dfdp(2, 2) = u(3)",
            "par(1) = 1; par(2) = 0",
        ),
        {"NDIM": 4},
        [Run(CYCLES | {"ICP": [2, 11], "UZSTOP": {2: 0.3}}), Run(CYCLES | {"RL1": 2}, STOP)],
        [FOLD, FOLD],
    ),
    "Morris-Lecar": Problem(
        '''model.equations = """
        V' = (I - 2*(V + 60) - 2.2*(1 + tanh((V + 1.2)/18))*(V - 120) - 8*w*(V + 84))/20
        w' = 0.04*((1 + tanh((V - 2)/30))/2 - w)*cosh((V - 2)/60)"""
        initial.V = -60
        sweep.I = { from = 0, to = 300, points = 100 }''',
        # With V and I in hundreds, so that one step size suits all.
        Equations(
            """v = 100*u(1); a = tanh((v + 1.2d0)/18); b = tanh((v - 2)/30); c = cosh((v - 2)/60)
            f(1) = (100*par(1) - 2*(v + 60) - 2.2d0*(1 + a)*(v - 120) - 8*u(2)*(v + 84))/2000
            f(2) = 0.04d0*((1 + b)/2 - u(2))*c""",
            """dfdu(1, 1) = -(2 + 2.2d0*(1 + a + (1 - a*a)*(v - 120)/18) + 8*u(2))/20
            dfdu(1, 2) = -8*(v + 84)/2000; dfdu(2, 2) = -0.04d0*c
            dfdu(2, 1) = 4*((1 - b*b)*c + ((1 + b)/2 - u(2))*sinh((v - 2)/60))/60""",
            "dfdp(1, 1) = 0.05d0",
            "par(1) = 0; u(1) = -0.608554d0; u(2) = 0.014915d0",
        ),
        {"NDIM": 2, "RL1": 3, "THL": {11: 0.0}},
        [Run(RESTS), Run(CYCLES | {"STOP": ["LP2"]}, HOPF)],
        [HOPF, HOPF, FOLD, FOLD],
        unit=100,
    ),
    "Rossler's cascade": Problem(
        'model.name = "rossler"\nsweep.c = { from = 2, to = 4.2, points = 100 }',
        Equations(
            "f(1) = -u(2) - u(3); f(2) = u(1) + 0.2d0*u(2); f(3) = par(2) + u(3)*(u(1) - par(1))",
            """dfdu(1, 2:3) = -1; dfdu(2, 1) = 1; dfdu(2, 2) = 0.2d0
            dfdu(3, 1) = u(3); dfdu(3, 3) = u(1) - par(1)""",
            "dfdp(3, 1) = -u(3); dfdp(:, 2) = 0; dfdp(3, 2) = 1",
            """par(1) = 2; par(2) = 2; u(1) = (par(1) - sqrt(par(1)**2 - 0.8d0*par(2)))/2
            u(2) = -5*u(1); u(3) = 5*u(1)""",
        ),
        {"NDIM": 3, "THL": {11: 0.0}},
        # The cycle comes from a Hopf point in b.
        [
            Run(RESTS | {"ICP": [2], "DS": -0.01, "STOP": ["HB1"]}),
            Run(CYCLES | {"ICP": [2, 11], "UZSTOP": {2: 0.2}}, HOPF),
            Run(CYCLES | {"RL1": 4.2}, STOP),
            *(replace(run, constants={**run.constants, "RL1": 4.2}) for run in CASCADE),
        ],
        [DOUBLING] * 4,
    ),
    "pendulum's cascade": Problem(
        'model.name = "forced-pendulum"\nsweep.F_d = { from = 0.9, to = 1.1, points = 100 }',
        driven(
            "-sin(u(1)) - 0.5d0*u(2) + par(1)*u(3)",
            "dfdu(2, 1) = -cos(u(1)); dfdu(2, 2) = -0.5d0; dfdu(2, 3) = par(1)",
            "2d0/3",
            "dfdp(2, 1) = u(3)",
            "par(1) = 0",
        ),
        {"NDIM": 4, "RL1": 1.1},
        [Run(CYCLES), Run(CYCLES | {"ISW": -1}, BRANCH_POINT), *CASCADE],
        [BRANCH_POINT, *[DOUBLING] * 4],
    ),
}


def run_ours(job: str, folder: Path, threads: int = 1) -> tuple[float, float, xr.Dataset]:
    """The least CPU seconds and the least seconds of the whole command, with its kernels cached."""
    (folder / "job.toml").write_text(job + "\ncontinuation = {}")
    command = [PROGRAM, "run", "job.toml", "--quiet", "--force", f"--threads={threads}"]
    times = []
    for _ in range(REPEATS + 1):
        cpu, began = auto.child_seconds(), time.perf_counter()
        subprocess.run(command, cwd=folder, check=True)
        times.append((auto.child_seconds() - cpu, time.perf_counter() - began))
    cpu, wall = map(min, zip(*times, strict=True))
    return cpu, wall, xr.load_dataset(folder / "job.h5", decode_timedelta=False)


def disagreement(problem: Problem, theirs: Sequence[Point], ours: xr.Dataset) -> float:
    """How far AUTO's points lie from ours, at most; infinite unless it has those wanted."""
    if [kind for kind, _ in theirs] != list(problem.kinds):
        return math.inf
    values = ours[f"special_{ours['branch'].attrs['along']}"].values / problem.unit
    kinds = ours["special_kind"].values
    return max(float(abs(values[kinds == kind] - value).min()) for kind, value in theirs)


def compare(name: str, problem: Problem, folder: Path) -> None:
    """AUTO gets the quickest of many meshes and steps with which it finds the points."""
    seconds, _, ours = run_ours(problem.job, folder)
    auto.build(problem.equations, folder)
    tried = []
    for intervals, order, step in itertools.product(
        (5, 8, 12, 20, 30), (4, 5, 7), (0.03, 0.1, 0.3, 1)
    ):
        constants = {**TOLERANCES, **problem.constants, "NCOL": order, "DSMAX": step}
        follow = partial(auto.follow, folder, problem.runs, constants, intervals)
        cost, points = follow()
        if (gap := disagreement(problem, points, ours)) <= AGREEMENT:
            cost = min(cost, *(follow()[0] for _ in range(REPEATS - 1)))
            tried.append((cost, gap, f"NTST {intervals}, NCOL {order}, DSMAX {step}"))
    if not tried:
        sys.exit(f"{name}: AUTO does not find the same special points")
    best, gap, settings = min(tried)
    print(
        f"{name}: {seconds:.3f} s for {ours.sizes['branch_number']} branches with "
        f"{ours.sizes['special_point']} special points; AUTO {best:.3f} s for {len(problem.kinds)} "
        f"({settings}), {best / seconds:.2f} times ours; they differ by {gap:.0e}. "
        f"{len(tried)} of 60 settings found them, in a median of {statistics.median(c for c, *_ in tried):.3f} s",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for title, problem in PROBLEMS.items():
            compare(title, problem, Path(name))
        job = 'model.name = "forced-pendulum"\nsweep.F_d = { from = 0.9, to = 1.5, points = 2000 }'
        _, seconds, result = run_ours(job + "\nbifurcation = {}", Path(name), threads=2)
        print(
            f"The pendulum's diagram and its {result.sizes['branch_number']} branches, on two "
            f"threads: {seconds:.1f} s; {float(result['continuation_missed']):.0f} of "
            f"{float(result['continuation_cycles']):.0f} cycles are missed"
        )


if __name__ == "__main__":
    main()
