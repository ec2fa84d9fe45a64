"""Work against precision for heyoka and SciPy, on the workloads that chaosweep-bench exports."""

import json
import math
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import heyoka as hy
import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

Array = NDArray[np.float64]
BATCH_SIZES = (4, 8, 16, 32)
TIMED_ORBITS = 128


@dataclass
class Workload:
    name: str
    length: float
    period: float
    horizon: float
    swept: Array
    starts: Array
    probes: Array
    answers: Array

    @property
    def unit(self) -> float:
        return self.period or 1.0


@dataclass
class Point:
    """Seconds per orbit per period or unit of time, at an achieved error."""

    error: float
    cost: float


def cost_at(curve: list[Point], error: float) -> float:
    """Interpolated on log scales, among the points that no other beats; NaN outside the curve."""
    front: list[Point] = []
    for point in sorted(curve, key=lambda point: point.error):
        if math.isfinite(point.error) and (not front or point.cost < front[-1].cost):
            front.append(point)
    errors, costs = np.log([[point.error, point.cost] for point in front]).T
    looser = costs[-1] if any(point.error >= error for point in curve) else math.nan
    return float(np.exp(np.interp(math.log(error), errors, costs, left=math.nan, right=looser)))


def load(program: str, name: str) -> Workload:
    text = subprocess.run([program, "--export", name], check=True, capture_output=True).stdout
    fields: dict[str, Any] = {
        key: np.array(value) if isinstance(value, list) else value
        for key, value in json.loads(text).items()
    }
    return Workload(name, **fields)


def spherical() -> list[Any]:
    x, y, z, u, v, w = hy.make_vars("x", "y", "z", "u", "v", "w")
    radius2 = hy.sum([x**2, y**2, z**2])
    restoring = 2 * math.sqrt(9.81) * hy.sum([x * u, y * v, z * w]) + 9.81 / 2 * (radius2 - 1)
    pull = (hy.sum([u**2, v**2, w**2]) - 9.81 * z + restoring) / radius2
    return [(x, u), (u, -pull * x), (y, v), (v, -pull * y), (z, w), (w, -9.81 - pull * z)]


def double_pendulum() -> list[Any]:
    a, u, b, v = hy.make_vars("a", "u", "b", "v")
    c, s = hy.cos(a - b), hy.sin(a - b)
    first, second = -0.5 * v**2 * s - 9.81 * hy.sin(a), u**2 * s - 9.81 * hy.sin(b)
    inertia = 1 - 0.5 * c**2
    return [
        (a, u),
        (u, (first - 0.5 * c * second) / inertia),
        (b, v),
        (v, (second - c * first) / inertia),
    ]


def equations(name: str) -> Any:
    """Each model as the built-in writes it, with the unswept parameters folded in."""
    x, v, z = hy.make_vars("x", "v", "z")
    pendulum = [(x, v), (v, -hy.sin(x) - 0.5 * v + hy.par[0] * hy.cos(2 / 3 * hy.time))]
    if name == "lyapunov":
        return hy.var_ode_sys(pendulum, hy.var_args.vars)
    return {
        "pendulum": pendulum,
        "duffing": [(x, v), (v, -0.25 * v + x - x**2 * x + hy.par[0] * hy.cos(hy.time))],
        "lorenz": [(x, 10 * (v - x)), (v, x * (28 - z) - v), (z, x * v - 8 / 3 * z)],
        "spherical": spherical(),
        "flips": double_pendulum(),
    }[name]


def integrator(work: Workload, tolerance: float, batch: int) -> Any:
    system = equations(work.name)
    options: dict[str, Any] = {"tol": tolerance, "fast_math": True, "force_avx512": True}
    if work.name == "flips":
        angles = hy.make_vars("a", "b")
        options["t_events"] = [hy.t_event_batch(a - s * math.pi) for a in angles for s in (1, -1)]
    return hy.taylor_adaptive_batch(system, np.zeros((work.starts.shape[1], batch)), **options)


def advance(work: Workload, solver: Any, starts: Array, swept: Array, duration: float) -> Array:
    """The states after `duration`, or the times of the first flips."""
    batch, size = solver.batch_size, starts.shape[1]
    tangents = np.tile(np.eye(size).reshape(-1, 1), batch)[: solver.state.shape[0] - size]
    ends = []
    for first in range(0, len(starts), batch):
        solver.set_time(0.0)
        solver.state[:] = np.vstack([starts[first : first + batch].T, tangents])
        if solver.pars.size:
            solver.pars[0] = swept[first : first + batch]
        if work.name != "flips":
            solver.propagate_until(duration)
            ends.append(solver.state[:size].T.copy())
            continue
        solver.reset_cooldowns()
        targets = np.full(batch, float(duration))
        while (solver.time < targets).any():
            solver.propagate_until(targets.tolist())
            flipped = [-5 < int(result[0]) < 0 for result in solver.propagate_res]
            if any(flipped):
                targets[flipped] = solver.time[flipped]
                solver.state[:, flipped] = 0
                solver.set_time(solver.time.tolist())
        ends.append(targets[:, None])
    return np.vstack(ends)


def fastest(run: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        began = time.process_time()
        run()
        times.append(time.process_time() - began)
    return min(times)


def heyoka_point(work: Workload, tolerance: float, batch: int) -> Point:
    solver = integrator(work, tolerance, batch)
    probed = work.horizon if work.name == "flips" else work.unit
    error = np.abs(advance(work, solver, work.probes, work.swept, probed) - work.answers).max()
    # Neighbours share a batch, as in a real sweep; that keeps its lanes in step.
    blocks = np.arange(len(work.starts)).reshape(-1, max(BATCH_SIZES))
    timed = (
        blocks if work.name == "flips" else blocks[:: len(work.starts) // TIMED_ORBITS]
    ).ravel()
    run = partial(
        advance, work, solver, work.starts[timed], work.swept[timed], work.length * work.unit
    )
    return Point(float(error), fastest(run, 3) / (len(timed) * work.length))


def tolerance_of(order: int) -> float:
    """heyoka's order is ceil(1 - ln(tolerance) / 2), and its step depends on the order alone."""
    return math.exp(2.5 - 2 * order)


def heyoka_curve(work: Workload) -> tuple[int, list[Point]]:
    """With its fastest batch size, and at each of its orders."""
    batch = min(BATCH_SIZES, key=lambda size: heyoka_point(work, 1e-10, size).cost)
    return batch, [heyoka_point(work, tolerance_of(order), batch) for order in range(4, 21)]


def scipy_curve(work: Workload) -> Iterator[Point]:
    """The pendulum under solve_ivp's default method, one orbit at a time."""

    def end(start: Array, drive: float, periods: int, tolerance: float) -> Array:
        def rates(t: float, x: Array) -> list[float]:
            return [x[1], -math.sin(x[0]) - 0.5 * x[1] + drive * math.cos(2 / 3 * t)]

        span = (0, periods * work.period)
        state: Array = solve_ivp(rates, span, start, rtol=tolerance, atol=tolerance).y[:, -1]
        return state

    for tolerance in (1e-6, 1e-8, 1e-10, 1e-11):
        began = time.process_time()
        ends = [end(x, f, 1, tolerance) for x, f in zip(work.probes, work.swept, strict=True)]
        cost = (time.process_time() - began) / len(ends)
        yield Point(float(np.abs(np.array(ends) - work.answers).max()), cost)
