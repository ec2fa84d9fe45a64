"""A map, impacts and stiff models against their peers, on one core.

    build/venv/bin/python bench/models.py [map] [valve] [stiff]

Our times are those of whole commands with a compiled kernel, and include writing the result.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import heyoka as hy
import numpy as np
from cvode import Formula, Solver
from peers import BATCH_SIZES, Array, Point, cost_at, fastest, tolerance_of
from pynamicalsys import DiscreteDynamicalSystem
from scale import PROGRAM, measure

VALVE = """
model.equations = "x'' = -1.25*x' - (x + 10) + p\\np' = 20*(q - x*sqrt(p))"
initial = { x = 0.2, p = 10 }
events = [{ when = "x = 0", crossing = "down", set = { x_dot = "-0.8*x_dot" } }]
"""
VALVE_DURATION, VALVE_PROBE = 500, 10


def ours(job: str, *names: str, repeats: int = 3) -> tuple[float, Array]:
    """The CPU time of a job, and the last values of the named variables at each point."""
    with tempfile.TemporaryDirectory() as folder:
        path, result = Path(folder) / "job.toml", Path(folder) / "job.h5"
        path.write_text(job)
        command = (PROGRAM, "run", path, "-o", result, "--force", "--threads", 1)
        seconds = min(measure(*command).cpu for _ in range(repeats))
        with h5py.File(result) as file:
            return seconds, np.column_stack([file[name][:, -1] for name in names])


def sweep(name: str, values: Array) -> str:
    return f"sweep.{name} = {{ from = {values[0]}, to = {values[-1]}, points = {len(values)} }}\n"


def end_after(duration: float, tolerance: float) -> str:
    table = f"trajectory = {{ duration = {duration}, samples = 2 }}\n"
    return f"{table}integrator.tolerance = {tolerance}\n"


def print_ratios(title: str, own: list[Point], peer: list[Point], errors: list[float]) -> None:
    print(f"{title}: µs per orbit at each error, ours and the peer's")
    for error in errors:
        mine, theirs = cost_at(own, error), cost_at(peer, error)
        print(
            f"{error:10g}{1e6 * mine:10.1f}{1e6 * theirs:10.1f}{theirs / mine:8.1f} times",
            flush=True,
        )


def print_map() -> None:
    """Both iterate the same formula in double precision, so neither has an error to trade."""
    values, transient, kept, averaged = np.linspace(1, 1.4, 20_000), 10_000, 100, 10_000
    # The peer takes one orbit at a time, so fewer of them cost the same each.
    few, start = values[::100], [0.1, 0.1]
    henon = DiscreteDynamicalSystem(model="henon map")
    job = 'model.name = "henon"\nintegrator.stop_early = false\n' + sweep("a", values)

    def diagram() -> Any:
        return henon.bifurcation_diagram(start, 0, few, transient + kept, 0.3, transient)

    def orbits() -> Any:
        return [henon.trajectory(start, transient + kept, [a, 0.3], transient) for a in few]

    def exponents(method: str = "QR") -> Array:
        return np.array([henon.lyapunov(start, averaged, [a, 0.3], method) for a in few])

    table = f"bifurcation = {{ transient = {transient}, samples = {kept}, max_period = 0 }}"
    diagram_cost, _ = ours(job + table, "section_x")
    table = f"lyapunov = {{ transient = 0, duration = {averaged} }}"
    exponent_cost, least = ours(job + table, "lyapunov")
    print("Henon map: ns per iteration, ours and pynamicalsys's")
    cases: tuple[tuple[str, float, list[Callable[[], object]], int], ...] = (
        ("diagram", diagram_cost, [diagram, orbits], transient + kept),
        ("both exponents", exponent_cost, [exponents, partial(exponents, "ER")], averaged),
    )
    for name, own, ways, count in cases:
        mine = own / len(values) / count
        theirs = min(fastest(way, 4) for way in ways) / len(few) / count
        print(f"{name:<16}{1e9 * mine:8.2f}{1e9 * theirs:8.1f}{theirs / mine:8.1f} times")
    gap = np.median(np.abs(least[::100, 0] - exponents()[:, 1]))
    print(f"median difference of the second exponents: {gap:.1e}", flush=True)


class Bounce:
    """heyoka's callback, which it copies. It writes through a view, to spend little in Python."""

    state: Array
    calls = 0

    def __call__(self, _solver: Any, _direction: int, lane: int) -> bool:
        Bounce.state[1, lane] *= -0.8
        Bounce.calls += 1
        return True


def heyoka_valve(tolerance: float, batch: int) -> Any:
    x, v, p = hy.make_vars("x", "v", "p")
    system = [(x, v), (v, -1.25 * v - (x + 10) + p), (p, 20 * (hy.par[0] - x * hy.sqrt(p)))]
    impact = hy.t_event_batch(x, callback=Bounce(), direction=hy.event_direction.negative)
    options = {"tol": tolerance, "fast_math": True, "force_avx512": True, "t_events": [impact]}
    return hy.taylor_adaptive_batch(system, np.zeros((3, batch)), **options)


def valve_ends(solver: Any, flows: Array, duration: float, callback: Any = None) -> Array:
    Bounce.state, Bounce.calls = solver.state, 0
    ends = []
    for block in flows.reshape(-1, solver.batch_size):
        solver.set_time(0.0)
        solver.reset_cooldowns()
        solver.state[:], solver.pars[0] = [[0.2], [0], [10]], block
        solver.propagate_until(duration, callback=callback)
        ends.append(solver.state.T.copy())
    return np.vstack(ends)


def cost_of_callback() -> float:
    """The seconds that Python adds to an impact, from making the same call after every step."""
    solver, bounce = heyoka_valve(1e-10, 4), Bounce()

    def each_step(_solver: Any) -> bool:
        Bounce.state = spare
        return bounce(None, 0, 0)

    spare = np.zeros((3, 1))
    run = partial(valve_ends, solver, np.full(64, 9.0), VALVE_DURATION)
    return (-fastest(run, 5) + fastest(partial(run, each_step), 5)) / Bounce.calls


def print_valve() -> None:
    """heyoka is not charged for calling Python at each impact, which it need not do from C++."""
    flows = np.linspace(0.2, 10, 8192)
    some = flows.reshape(-1, 32)[8::16].ravel()
    answers = valve_ends(heyoka_valve(1e-16, 8), flows, VALVE_PROBE)
    in_python = cost_of_callback()

    def error(ends: Array) -> float:
        return float(np.median(np.abs(ends - answers).max(axis=1)))

    def theirs(tolerance: float, batch: int) -> Point:
        solver = heyoka_valve(tolerance, batch)
        seconds = fastest(partial(valve_ends, solver, some, VALVE_DURATION), 3)
        cost = (seconds - Bounce.calls * in_python) / len(some)
        # At some orders an orbit falls through the seat, which ends its whole batch early.
        finished = np.isfinite(valve_ends(solver, some, VALVE_DURATION)).all()
        return Point(error(valve_ends(solver, flows, VALVE_PROBE)) if finished else np.inf, cost)

    def mine(tolerance: float) -> Point:
        names = [f"trajectory_{state}" for state in ("x", "x_dot", "p")]
        job = VALVE + sweep("q", flows)
        _, ends = ours(job + end_after(VALVE_PROBE, tolerance), *names, repeats=1)
        return Point(
            error(ends), ours(job + end_after(VALVE_DURATION, tolerance), *names)[0] / len(flows)
        )

    batch = min(BATCH_SIZES, key=lambda size: theirs(1e-10, size).cost)
    peer = [theirs(tolerance_of(order), batch) for order in range(5, 17)]
    print(f"taken off for each impact: {1e9 * in_python:.0f} ns")
    own = [mine(10.0**-digits) for digits in (4, 6, 8, 10, 12, 13)]
    print_ratios(
        f"relief valve, against heyoka in batches of {batch}", own, peer, [1e-6, 1e-8, 1e-10]
    )


@dataclass
class StiffProblem:
    title: str
    equations: str
    start: dict[str, float]
    swept: Array
    duration: float
    # The least size of each state that matters, from which CVODE takes its absolute tolerances.
    scales: list[float]
    rates: Formula
    jacobian: Formula


def robertson_rates(y: Any, k: float, out: Any) -> None:
    out[0] = -k * y[0] + 1e4 * y[1] * y[2]
    out[2] = 3e7 * y[1] * y[1]
    out[1] = -out[0] - out[2]


def robertson_jacobian(y: Any, k: float, out: Any) -> None:
    out[0], out[1], out[2] = -k, k, 0
    out[3], out[4], out[5] = 1e4 * y[2], -1e4 * y[2] - 6e7 * y[1], 6e7 * y[1]
    out[6], out[7], out[8] = 1e4 * y[1], -1e4 * y[1], 0


def van_der_pol_rates(y: Any, mu: float, out: Any) -> None:
    out[0], out[1] = y[1], mu * (1 - y[0] * y[0]) * y[1] - y[0]


def van_der_pol_jacobian(y: Any, mu: float, out: Any) -> None:
    out[0], out[1] = 0, -2 * mu * y[0] * y[1] - 1
    out[2], out[3] = 1, mu * (1 - y[0] * y[0])


STIFF = (
    StiffProblem(
        "Robertson",
        "a' = -k*a + 1e4*b*c\\nb' = k*a - 1e4*b*c - 3e7*b^2\\nc' = 3e7*b^2",
        {"a": 1, "b": 0, "c": 0},
        np.linspace(0.02, 0.08, 16384),
        1e5,
        [1e-2, 1e-7, 1e-2],
        robertson_rates,
        robertson_jacobian,
    ),
    StiffProblem(
        "Van der Pol",
        "x'' = k*(1 - x^2)*x' - x",
        {"x": 2, "x_dot": 0},
        np.linspace(950, 1050, 2048),
        10_000,
        [1, 1e-1],
        van_der_pol_rates,
        van_der_pol_jacobian,
    ),
)


def print_stiff_problem(problem: StiffProblem) -> None:
    stride = len(problem.swept) // 32
    start, scales = np.array([*problem.start.values()], float), np.array(problem.scales, float)
    solver = Solver(problem.rates, problem.jacobian, len(start))
    solve = partial(solver.ends, start, problem.swept[::stride], problem.duration, scales=scales)
    answers = solve(1e-14)

    def error(ends: Array) -> float:
        return float(np.median(np.abs(ends / answers - 1).max(axis=1)))

    job = f'model.equations = "{problem.equations}"\n' + sweep("k", problem.swept)
    job += "".join(f"initial.{name} = {value}\n" for name, value in problem.start.items())
    own, peer = [], []
    for tolerance in (10.0**-digits for digits in range(3, 11)):
        peer.append(Point(error(solve(tolerance)), fastest(partial(solve, tolerance), 3) / 32))
        names = [f"trajectory_{state}" for state in problem.start]
        seconds, ends = ours(job + end_after(problem.duration, tolerance), *names, repeats=2)
        own.append(Point(error(ends[::stride]), seconds / len(problem.swept)))
    print_ratios(f"{problem.title}, against CVODE", own, peer, [1e-5, 1e-6])


def print_stiff() -> None:
    for problem in STIFF:
        print_stiff_problem(problem)


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {
        "map": print_map,
        "valve": print_valve,
        "stiff": print_stiff,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
