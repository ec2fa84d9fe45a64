"""The cost of [statistics] beside a bare orbit, and of FTLE and SALI maps beside heyoka's.

    build/venv/bin/python bench/measures.py [statistics] [ftle] [sali]

Our times are those of whole commands on one core with a compiled kernel, and include writing the
result.
"""

import math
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
from models import print_ratios, sweep
from peers import Array, Point, fastest, tolerance_of
from scale import PROGRAM, Cost, measure

GYRE = """
model.equations = '''
a = 0.25*sin(2*pi*t/10)
f = a*x^2 + (1 - 2*a)*x
x' = -pi*0.1*sin(pi*f)*cos(pi*y)
y' = pi*0.1*cos(pi*f)*sin(pi*y)*(2*a*x + 1 - 2*a)'''
"""
# The peer is timed on about this many orbits, in runs of neighbours as in a whole map.
PEER_ORBITS = 1024


def run(job: str, name: str = "status", repeats: int = 3) -> tuple[Cost, Array]:
    """The cheapest of some runs of a job, and one of its variables."""
    with tempfile.TemporaryDirectory() as folder:
        path, result = Path(folder) / "job.toml", Path(folder) / "job.h5"
        path.write_text(job)
        command = (PROGRAM, "run", path, "-o", result, "--force", "--threads", 1)
        usage = min((measure(*command) for _ in range(repeats + 1)), key=lambda each: each.cpu)
        with h5py.File(result) as file:
            return usage, file[name][:].ravel()


def print_statistics() -> None:
    pendulum, lorenz = 'model.name = "forced-pendulum"\n', 'model.name = "lorenz"\n'
    drives = sweep("F_d", np.linspace(0.9, 1.5, 4096))
    chaotic = sweep("F_d", np.linspace(1.15, 1.25, 4096))
    swing, usual = '["phi", "phi_dot"]', ('"300 periods"', '"2000 periods"', '"2300 periods"')
    power = 'observables.power = "q*phi_dot^2"\n'
    cases = {
        "pendulum, F_d in [0.9, 1.5]": (pendulum + drives, swing, usual),
        "the same, with the power": (pendulum + drives + power, '["phi_dot", "power"]', usual),
        "pendulum, F_d in [1.15, 1.25]": (pendulum + chaotic, swing, usual),
        "Lorenz": (lorenz + sweep("rho", np.linspace(26, 30, 2048)), '["x", "z"]', (50, 950, 1000)),
    }
    print("[statistics] of two quantities over a bare orbit: by default, and with no early stop")
    for name, (job, of, (transient, duration, whole)) in cases.items():
        table = f"statistics = {{ of = {of}, transient = {transient}, duration = {duration} }}\n"
        bare = run(f"{job}trajectory = {{ duration = {whole}, samples = 2 }}")[0].cpu
        usual_cost = run(job + table)[0].cpu
        full_cost = run(f"{job}{table}integrator.stop_early = false")[0].cpu
        print(f"{name:<32}{bare:8.2f} s{usual_cost / bare:8.2f}{full_cost / bare:8.2f}", flush=True)


@dataclass
class PeerMap:
    """A map over initial conditions, as heyoka computes it."""

    system: Any
    starts: Array
    vectors: Array
    duration: float
    # From the tangent vectors at the end, as an array [orbit, state, vector].
    value: Callable[[Array], Array]

    def solver(self, tolerance: float, batch: int) -> Any:
        size = self.starts.shape[1] + self.vectors.size
        options = {"tol": tolerance, "fast_math": True, "force_avx512": True}
        return hy.taylor_adaptive_batch(self.system, np.zeros((size, batch)), **options)

    def ends(self, solver: Any, length: float, duration: float) -> Array:
        """The vectors start with this length. Short ones have no say in heyoka's steps."""
        states, ends = self.starts.shape[1], []
        for block in self.starts.reshape(-1, solver.batch_size, states):
            solver.set_time(0.0)
            solver.state[:states] = block.T
            solver.state[states:] = length * self.vectors.reshape(-1, 1)
            solver.propagate_until(duration)
            ends.append(solver.state[states:].T / length)
        return np.vstack(ends).reshape(-1, *self.vectors.shape)

    def values(self, solver: Any, length: float = 1e-30) -> Array:
        return self.value(self.ends(solver, length, self.duration))

    def curve(self, error: Callable[[Array], float]) -> list[Point]:
        """Its costs, without those of Python's loop. Batches of 16 and 32 are slower."""

        def point(solver: Any, length: float) -> Point:
            whole, empty = (
                fastest(partial(self.ends, solver, length, time), 7) for time in (self.duration, 0)
            )
            return Point(error(self.values(solver, length)), (whole - empty) / len(self.starts))

        solvers = (
            self.solver(tolerance_of(order), batch) for order in range(6, 17) for batch in (4, 8)
        )
        return [point(solver, length) for solver in solvers for length in (1, 1e-30)]


def sample_of(count: int) -> Any:
    runs = np.arange(count // 32 * 32).reshape(-1, 32)
    return runs[:: len(runs) * 32 // PEER_ORBITS].ravel()


def own_curve(job: str, name: str, error: Callable[[Array], float]) -> list[Point]:
    runs = (run(f"{job}integrator.tolerance = 1e-{n}", name, 2) for n in (4, 6, 8, 10, 12, 14))
    return [Point(error(values), cost.cpu / len(values)) for cost, values in runs]


def print_ftle() -> None:
    across, up, duration = np.linspace(0.002, 1.998, 512), np.linspace(0.002, 0.998, 256), 15
    x, y = hy.make_vars("x", "y")
    a = 0.25 * hy.sin(2 * math.pi / 10 * hy.time)
    f = math.pi * (a * x**2 + (1 - 2 * a) * x)
    system = [
        (x, -0.1 * math.pi * hy.sin(f) * hy.cos(math.pi * y)),
        (y, 0.1 * math.pi * hy.cos(f) * hy.sin(math.pi * y) * (2 * a * x + 1 - 2 * a)),
    ]
    some = sample_of(len(across) * len(up))
    peer = PeerMap(
        hy.var_ode_sys(system, hy.var_args.vars),
        np.column_stack([across[some // len(up)], up[some % len(up)]]),
        np.eye(2),
        duration,
        lambda jacobians: np.log(np.linalg.norm(jacobians, 2, axis=(1, 2))) / duration,
    )
    answers = peer.values(peer.solver(1e-18, 4))

    def error(values: Array) -> float:
        return float(np.median(np.abs(values - answers)))

    job = GYRE + sweep("x", across) + sweep("y", up) + f"ftle.duration = {duration}\n"
    own = own_curve(job, "ftle", lambda values: error(values[some]))
    print_ratios("FTLE, against heyoka", own, peer.curve(error), [1e-8, 1e-10, 1e-12])


def alignment(vectors: Array) -> Array:
    u, v = np.moveaxis(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), 2, 0)
    return np.asarray(np.minimum(np.linalg.norm(u + v, axis=1), np.linalg.norm(u - v, axis=1)))


def print_sali() -> None:
    """heyoka is charged neither for normalising nor for the index, and only up to our own times."""
    heights, speeds, duration = np.linspace(-0.3, 0.45, 64), np.linspace(-0.25, 0.25, 32), 1000
    x, u, y, v = hy.make_vars("x", "u", "y", "v")
    system = [(x, u), (u, -x - 2 * x * y), (y, v), (v, -y - x**2 + y**2)]
    variational = hy.var_ode_sys(system, hy.var_args.vars)
    # Two vectors written out cost less than heyoka's own four.
    parts = [hy.make_vars(*(f"{name}{k}" for name in "xuyv")) for k in (1, 2)]
    tangents = [
        [(p, q), (q, -p - 2 * (p * y + x * r)), (r, s), (s, -r + 2 * (y * r - x * p))]
        for p, q, r, s in parts
    ]
    written = system + [each for pair in zip(*tangents, strict=True) for each in pair]
    some = sample_of(len(heights) * len(speeds))
    height, speed = heights[some // len(speeds)], speeds[some % len(speeds)]
    sideways = np.sqrt(0.25 - height**2 + 2 / 3 * height**3 - speed**2)
    vectors = np.array([[1, 1], [1, -1], [1, 1], [1, -1]]) / 2
    starts = np.column_stack([0 * height, sideways, height, speed])
    peers = {
        "its variational equations": PeerMap(
            variational, starts, np.eye(4), duration, lambda jacobian: alignment(jacobian @ vectors)
        ),
        "two vectors written out": PeerMap(written, starts, vectors, duration, alignment),
    }

    job = 'model.name = "henon-heiles"\n' + sweep("y", heights) + sweep("y_dot", speeds)
    job += f"sali.duration = {duration}\n"
    tight = job + "integrator.tolerance = 1e-16"
    our_answers, times = (run(tight, name, 0)[1][some] for name in ("sali", "sali_time"))
    peer = peers["two vectors written out"]
    their_answers = peer.values(peer.solver(1e-18, 4))
    regular = np.isinf(times) & (their_answers > 1e-8)

    def error(values: Array, answers: Array) -> float:
        """The two start with other vectors, so each is compared with its own tightest run."""
        return float(np.median(np.abs(values / answers - 1)[regular]))

    own = own_curve(job, "sali", lambda values: error(values[some], our_answers))
    share = float(np.minimum(times, duration).mean()) / duration
    print(f"both give the same verdict on {np.mean(np.isinf(times) == (their_answers > 1e-8)):.1%}")
    for name, peer in peers.items():
        whole = peer.curve(lambda values: error(values, their_answers))
        theirs = [Point(point.error, point.cost * share) for point in whole]
        title = f"SALI, against heyoka with {name}"
        print_ratios(title, own, theirs, [1e-3, 1e-6, 1e-9])


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {
        "statistics": print_statistics,
        "ftle": print_ftle,
        "sali": print_sali,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
