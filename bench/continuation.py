"""[continuation] beside AUTO-07p: the CPU time to find the same special points.

Ours is the whole command with an empty table. AUTO is given a solution at one end of each branch
that has special points, and follows it to the other. For each branch it gets the quickest of many
meshes and steps that finds the most of them. A branch on which it finds none costs it nothing.
"""

import math
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import auto
import numpy as np
import xarray as xr
from auto import Equations, Point

PROGRAM = Path(__file__).parent.parent / "build/release/bin/chaosweep"
AGREEMENT = 1e-6
REPEATS = 3
# The value of `branch_end` at the end of the axis.
RANGE = 1
CONSTANTS = {"JAC": 1, "ISP": 2, "ILP": 1, "MXBF": 0, "IID": 0, "NPR": 0, "NMX": 120, "ITMX": 12}
TOLERANCES = {"DSMIN": 1e-8, "EPSL": 1e-7, "EPSU": 1e-7, "EPSS": 1e-5}
# The mesh intervals for each return to the section, with the collocation points in each.
MESHES = ((6, 5), (12, 4), (10, 5), (8, 7), (16, 7))
# The first and the longest step.
STEPS = ((0.01, 0.3), (0.001, 0.03), (0.0001, 0.005))


@dataclass(frozen=True)
class Problem:
    job: str
    equations: Equations
    # Of the drive; 0 if there is none.
    frequency: float = 0
    # Of each state and then of the parameter, in AUTO's equations, so that one step suits them all.
    units: tuple[float, ...] = (1, 1, 1, 1)


@dataclass(frozen=True)
class Branch:
    # The sample to start from, and the one after it.
    row: int
    following: int
    points: list[Point]
    # If it does not, AUTO is stopped at the last special point.
    leaves_range: bool


def driven(job: str, rate: str, slopes: str, frequency: float, gain: str = "1") -> Problem:
    """AUTO takes the drive from an oscillator of its own. par(1) is the drive's strength."""
    equations = Equations(
        f"""s = 1 - u(3)**2 - u(4)**2; w = {frequency}d0
        f(1) = u(2); f(2) = {rate} + par(1)*u(3)*({gain})
        f(3) = s*u(3) - w*u(4); f(4) = s*u(4) + w*u(3)""",
        f"""dfdu(1, 2) = 1; {slopes}; dfdu(2, 3) = par(1)*({gain})
        dfdu(3, 3) = s - 2*u(3)**2; dfdu(3, 4) = -2*u(3)*u(4) - w
        dfdu(4, 3) = -2*u(3)*u(4) + w; dfdu(4, 4) = s - 2*u(4)**2""",
        f"dfdp(2, 1) = u(3)*({gain})",
    )
    return Problem(job, equations, frequency)


def pendulum(last: float, points: int) -> str:
    axis = f"sweep.F_d = {{ from = 0.9, to = {last}, points = {points} }}"
    return f'model.name = "forced-pendulum"\n{axis}'


PROBLEMS = {
    "pendulum": driven(
        pendulum(1.1, 100),
        "-sin(u(1)) - 0.5d0*u(2)",
        "dfdu(2, 1) = -cos(u(1)); dfdu(2, 2) = -0.5d0",
        2 / 3,
    ),
    "parametric pendulum": driven(
        """model.name = "kapitza-pendulum"
        parameters.Omega = 2
        sweep.A = { from = 0.1, to = 1.5, points = 100 }""",
        "-sin(u(1)) - 0.1d0*u(2)",
        "dfdu(2, 1) = -(1 + par(1)*u(3))*cos(u(1)); dfdu(2, 2) = -0.1d0",
        2,
        "-sin(u(1))",
    ),
    "Duffing": driven(
        'model.name = "duffing"\nsweep.gamma = { from = 0.1, to = 0.3, points = 100 }',
        "u(1) - u(1)**3 - 0.25d0*u(2)",
        "dfdu(2, 1) = 1 - 3*u(1)**2; dfdu(2, 2) = -0.25d0",
        1,
    ),
    "Rossler": Problem(
        'model.name = "rossler"\nsweep.c = { from = 2, to = 6, points = 100 }',
        Equations(
            "f(1) = -u(2) - u(3); f(2) = u(1) + 0.2d0*u(2); f(3) = 0.2d0 + u(3)*(u(1) - par(1))",
            """dfdu(1, 2:3) = -1; dfdu(2, 1) = 1; dfdu(2, 2) = 0.2d0
            dfdu(3, 1) = u(3); dfdu(3, 3) = u(1) - par(1)""",
            "dfdp(3, 1) = -u(3)",
        ),
    ),
    "Morris-Lecar": Problem(
        '''model.equations = """
        V' = (I - 2*(V + 60) - 2.2*(1 + tanh((V + 1.2)/18))*(V - 120) - 8*w*(V + 84))/20
        w' = 0.04*((1 + tanh((V - 2)/30))/2 - w)*cosh((V - 2)/60)"""
        initial.V = -60
        sweep.I = { from = 0, to = 300, points = 100 }''',
        Equations(
            """v = 100*u(1); a = tanh((v + 1.2d0)/18); b = tanh((v - 2)/30); c = cosh((v - 2)/60)
            f(1) = (100*par(1) - 2*(v + 60) - 2.2d0*(1 + a)*(v - 120) - 8*u(2)*(v + 84))/2000
            f(2) = 0.04d0*((1 + b)/2 - u(2))*c""",
            """dfdu(1, 1) = -(2 + 2.2d0*(1 + a + (1 - a*a)*(v - 120)/18) + 8*u(2))/20
            dfdu(1, 2) = -8*(v + 84)/2000; dfdu(2, 2) = -0.04d0*c
            dfdu(2, 1) = 4*((1 - b*b)*c + ((1 + b)/2 - u(2))*sinh((v - 2)/60))/60""",
            "dfdp(1, 1) = 0.05d0",
        ),
        units=(100, 1, 100),
    ),
}


def run_ours(job: str, folder: Path, threads: int = 1) -> tuple[float, float, xr.Dataset]:
    """The least CPU seconds and the least seconds of the whole command, with its kernels cached."""
    (folder / "job.toml").write_text(job + "\ncontinuation = {}")
    command = [str(PROGRAM), "run", "job.toml", "--quiet", "--force", f"--threads={threads}"]
    times = []
    for _ in range(REPEATS + 1):
        cpu, began = auto.child_seconds(), time.perf_counter()
        subprocess.run(command, cwd=folder, check=True)
        times.append((auto.child_seconds() - cpu, time.perf_counter() - began))
    cpu, wall = map(min, zip(*times, strict=True))
    return cpu, wall, xr.load_dataset(folder / "job.h5", decode_timedelta=False)


def start_at(problem: Problem, ours: xr.Dataset, branch: Branch, folder: Path) -> dict[str, Any]:
    """The constants that begin a run at one of our samples, towards the next."""
    row = branch.row
    states = ours.attrs["states"].split()
    values = ours[f"branch_{ours['branch'].attrs['along']}"].values / problem.units[-1]
    step = math.copysign(1, values[branch.following] - values[row])
    constants: dict[str, Any] = {"PAR": {1: float(values[row])}, "DS": step}
    constants |= {"RL0": float(values.min()), "RL1": float(values.max())}
    if ours["branch_period"][row] == 0:
        rest = {
            i + 1: float(ours[f"branch_{name}"][row]) / problem.units[i]
            for i, name in enumerate(states)
        }
        return constants | {"IPS": 1, "ICP": [1], "NDIM": len(states), "U": rest}
    replay = ["replay", "job.h5", f"--at=branch_sample={row}", "-o", "orbit.h5"]
    replay += [f"--samples={64 * int(ours['branch_period'][row]) + 1}"]
    subprocess.run([PROGRAM, *replay], cwd=folder, check=True, capture_output=True)
    orbit = xr.load_dataset(folder / "orbit.h5", decode_timedelta=False)
    times = np.linspace(0, float(ours["branch_cycle_time"][row]), orbit.sizes["time"])
    columns = [
        orbit[f"trajectory_{name}"].values / problem.units[i] for i, name in enumerate(states)
    ]
    if problem.frequency:
        first = float(ours["branch_node_time"][int(ours["branch_nodes"][:row].sum())])
        columns += [wave(problem.frequency * (first + times)) for wave in (np.cos, np.sin)]
    np.savetxt(folder / "orbit.dat", np.column_stack([times, *columns]))
    return constants | {
        "IPS": 2,
        "ICP": [1, 11],
        "NDIM": len(columns),
        "dat": "orbit",
        "THL": {11: 0.0},
    }


def branches(problem: Problem, ours: xr.Dataset) -> Iterator[Branch]:
    """Those with special points. One that splits off from another is followed from there."""
    values = ours[f"special_{ours['branch'].attrs['along']}"].values / problem.units[-1]
    kinds, samples = ours["special_kind"].values, ours["special_sample"].values
    for number in np.unique(ours["special_branch"]):
        ends = ours["branch_end"].values[number]
        order = -1 if ends[0] == RANGE and ends[1] != RANGE else 1
        rows = np.flatnonzero(ours["branch"] == number)[::order]
        own = sorted(np.flatnonzero(ours["special_branch"] == number), key=samples.__getitem__)
        points = [(int(kinds[k]), float(values[k])) for k in own[::order]]
        yield Branch(int(rows[1]), int(rows[2]), points, ends[::order][1] == RANGE)


def count_found(found: list[Point], wanted: list[Point]) -> int:
    return sum(
        any(kind == own and abs(value - near) <= AGREEMENT for own, near in found)
        for kind, value in wanted
    )


def best_run(
    folder: Path, start: dict[str, Any], returns: int, branch: Branch
) -> tuple[int, float]:
    """The most of the points that AUTO finds with one setting, and its least time for so many."""
    wanted = branch.points
    last = wanted[-1][0]
    stop = [f"{auto.NAMES[last]}{sum(kind == last for kind, _ in wanted)}"]
    limit = {} if branch.leaves_range else {"STOP": stop}
    best = (0, 0.0)
    for intervals, order in MESHES:
        constants = {**CONSTANTS, **TOLERANCES, **start, "NTST": intervals * returns, "NCOL": order}
        if "dat" in start:
            constants = auto.converged(folder, constants)
        for first, longest in STEPS:
            run = constants | limit | {"DS": first * start["DS"], "DSMAX": longest}
            seconds, found = auto.follow(folder, run)
            if (count := count_found(found, wanted)) and (count, -seconds / 1.5) > (
                best[0],
                -best[1],
            ):
                seconds = min(seconds, *(auto.follow(folder, run)[0] for _ in range(REPEATS - 1)))
                best = min(best, (count, seconds), key=lambda each: (-each[0], each[1]))
        # Finer meshes only cost more.
        if best[0] == len(wanted):
            break
    return best


def compare(name: str, problem: Problem, folder: Path) -> None:
    seconds, _, ours = run_ours(problem.job, folder)
    auto.build(problem.equations, folder)
    runs = [
        best_run(
            folder,
            start_at(problem, ours, branch, folder),
            max(int(ours["branch_period"][branch.row]), 1),
            branch,
        )
        for branch in branches(problem, ours)
    ]
    points, theirs = map(sum, zip(*runs, strict=True))
    print(
        f"{name}: {seconds:.3f} s for {ours.sizes['branch_number']} branches with "
        f"{ours.sizes['special_point']} special points; AUTO {theirs:.3f} s for {points} of them, "
        f"{theirs / seconds:.2f} times ours",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for title, problem in PROBLEMS.items():
            compare(title, problem, Path(name))
        job = pendulum(1.5, 2000) + "\nbifurcation = {}"
        _, seconds, result = run_ours(job, Path(name), threads=2)
        print(
            f"The pendulum's diagram and its {result.sizes['branch_number']} branches, on two "
            f"threads: {seconds:.1f} s; {float(result['continuation_missed']):.0f} of "
            f"{float(result['continuation_cycles']):.0f} cycles are missed"
        )


if __name__ == "__main__":
    main()
