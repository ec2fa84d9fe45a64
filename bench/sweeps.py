"""Whole commands on one thread, beside `stop_early = false` and a heyoka script of fixed length."""

import itertools
import math
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import heyoka as hy
import numpy as np
from peers import BATCH_SIZES, Array, Point, cost_at, fastest, heyoka_point, load, tolerance_of
from scale import measure

TIMED_ORBITS = 512
# The rows of a heyoka script's table of orbits.
NAMES = ("F_d", "q", "omega_f", "phi", "phi_dot")
DEFAULTS = {"F_d": 1.35, "q": 0.5, "omega_f": 2 / 3, "phi": 0.0, "phi_dot": 0.0}

Axes = dict[str, tuple[float, float, int]]


@dataclass
class Sweep:
    axes: Axes
    keys: str
    plain_periods: int = 0  # What the script integrates; 0 if there is no script.
    tangent_periods: int = 0
    may_stop_early: bool = True

    def job(self) -> str:
        axes = "".join(
            f"sweep.{name} = {{ from = {low}, to = {high}, points = {points} }}\n"
            for name, (low, high, points) in self.axes.items()
        )
        return f"model.name = 'forced-pendulum'\n{axes}{self.keys}"

    def sample(self, batch: int) -> Array:
        """Batches of neighbours along the first axis, as [batch, name, lane]."""
        random = np.random.default_rng(1)
        table = np.empty((TIMED_ORBITS // batch, len(NAMES), batch))
        for orbits in table:
            values: dict[str, Any] = dict(DEFAULTS)
            for number, (name, (low, high, points)) in enumerate(self.axes.items()):
                lanes = np.arange(batch if number == 0 else 1)
                first = random.integers(max(points // len(lanes), 1)) * len(lanes)
                values[name] = np.linspace(low, high, points)[(first + lanes) % points]
            orbits[:] = [np.broadcast_to(values[name], batch) for name in NAMES]
        return table


def cube(side: int) -> Axes:
    return {"F_d": (0.5, 2, side), "q": (0.1, 1, side), "omega_f": (0.3, 1.5, side)}


def plane(side: int) -> Axes:
    return {"phi": (-math.pi, math.pi, side), "phi_dot": (-3, 3, side)}


SWEEPS = {
    "periods": Sweep(cube(32), "bifurcation.keep = 0", 500),
    "spectra": Sweep(cube(16), "[lyapunov]", 300, 2000),
    "diagram": Sweep({"F_d": (0.9, 1.5, 4096)}, "[bifurcation]", 500),
    "divergence": Sweep(plane(128), "parameters.F_d = 1.35\n[divergence]"),
    "line": Sweep({"F_d": (0.9, 1.5, 1000)}, "bifurcation.follow = 'up'"),
    "chaos": Sweep(plane(96), "parameters.F_d = 1.15\nbifurcation.keep = 0"),
    "basins": Sweep(plane(1024), "parameters.F_d = 1.35\n[basins]", 200, may_stop_early=False),
}


@cache
def pendulum(order: int, batch: int, tangents: bool) -> Any:
    x, v = hy.make_vars("x", "v")
    system = [(x, v), (v, -hy.sin(x) - hy.par[1] * v + hy.par[0] * hy.cos(hy.par[2] * hy.time))]
    return hy.taylor_adaptive_batch(
        hy.var_ode_sys(system, hy.var_args.vars) if tangents else system,
        np.zeros((2, batch)),
        tol=tolerance_of(order),
        fast_math=True,
        force_avx512=True,
    )


def script_cost(sweep: Sweep, tangents: bool, order: int, batch: int) -> float:
    """Seconds for one orbit. It only integrates: it takes no samples, and analyses nothing."""
    solver = pendulum(order, batch, tangents)
    periods = sweep.tangent_periods if tangents else sweep.plain_periods
    # Tangent vectors would overflow in a longer stretch.
    stretch = 20 if tangents else periods
    table = sweep.sample(batch)

    def run() -> None:
        for orbits in table:
            solver.pars[:], solver.state[:2] = orbits[:3], orbits[3:]
            for _ in range(periods // stretch):
                if tangents:
                    solver.state[2:] = np.eye(2).reshape(-1, 1)
                solver.set_time(0.0)
                solver.propagate_until((stretch * 2 * math.pi / orbits[2]).tolist())

    return fastest(run, 1 if tangents else 2) / TIMED_ORBITS


def at_error(error: float, errors: dict[int, float], cost: Callable[[int, int], float]) -> float:
    """The cost with the fastest batch size, between the two orders that enclose the error."""
    low, high = next(pair for pair in itertools.pairwise(errors) if errors[pair[1]] <= error)
    best, batch = min((cost(high, size), size) for size in BATCH_SIZES[1:])
    return cost_at([Point(errors[low], cost(low, batch)), Point(errors[high], best)], error)


def command_seconds(program: Path, job: str, variants: list[str]) -> list[float]:
    """The least wall time with each line before the job. The variants take turns."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "job.toml"

        def run(line: str) -> float:
            path.write_text(f"{line}\n{job}")
            output = path.with_suffix(".h5")
            return measure(program, "run", path, "-o", output, "--force", "--threads", 1).wall

        return list(np.min([[run(line) for line in variants] for _ in range(3)], axis=0))


def print_sweeps(folder: Path, our_errors: dict[str, float]) -> None:
    """`our_errors` are those of the two workloads at the default tolerance."""
    errors = {}
    for name in our_errors:
        work = load(str(folder / "chaosweep-bench"), name)
        errors[name] = {n: heyoka_point(work, tolerance_of(n), 8).error for n in range(11, 17)}
    print("\nwhole commands: seconds; as many times as long without stop_early; and with heyoka")
    for name, sweep in SWEEPS.items():
        variants = ["", "integrator.stop_early = false"] if sweep.may_stop_early else [""]
        ours, *full = command_seconds(folder / "chaosweep", sweep.job(), variants)
        parts = {"pendulum": sweep.plain_periods, "lyapunov": sweep.tangent_periods}
        theirs = math.prod(points for _, _, points in sweep.axes.values()) * sum(
            at_error(
                our_errors[part], errors[part], partial(script_cost, sweep, part == "lyapunov")
            )
            for part, periods in parts.items()
            if periods > 0
        )
        cells = [f"{other / ours:.2f}" if other else "" for other in (sum(full), theirs)]
        print(f"{name:<16}{ours:7.2f} s{cells[0]:>8}{cells[1]:>8}", flush=True)
