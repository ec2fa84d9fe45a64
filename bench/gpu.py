"""Times whole commands on a GPU: beside one CPU core, the device's peak, diffrax and CuPy."""

import argparse
import math
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from gpu_peers import PEERS, Array, Peer, peak_operations

PENDULUM = "model.name = 'forced-pendulum'\nintegrator.stop_early = false\n"
CHAOS = PENDULUM + "parameters.F_d = 1.15\nsweep.phi = {{ from = -3, to = 3, points = {} }}\n"
# Each job with its number of points on the GPU. One core gets a 256th of them.
MAPS = {
    "Lyapunov map": (CHAOS + "[lyapunov]", 2**20),
    "divergence map": (CHAOS + "[divergence]", 2**24),
}
LORENZ_STEPS = 10**6
# Of one RK4 step, as bench/peak.cpp counts them.
LORENZ_OPERATIONS = 45
LORENZ = """model.name = 'lorenz'
sweep.rho = {{ from = 0, to = 21, points = {} }}
integrator = {{ method = 'rk4', step = 0.001 }}
trajectory = {{ duration = 1000, samples = 2 }}
"""
OUR_PERIODS = 5000


def least_seconds(work: Callable[[], object]) -> float:
    """Of two runs, the first of which may have to compile."""
    times = []
    for _ in range(2):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


class Program:
    def __init__(self, path: Path, folder: Path) -> None:
        self._job = folder / "job.toml"
        self._result = folder / "job.h5"
        self._command = [str(path), "run", str(self._job), f"--output={self._result}"]

    def run(self, job: str, option: str) -> None:
        self._job.write_text(job)
        subprocess.run([*self._command, "--force", "--quiet", option], check=True)

    def seconds(self, job: str, option: str = "--device=cuda") -> float:
        return least_seconds(lambda: self.run(job, option))

    def after_one_period(self, orbits: Array, tolerance: float) -> Array:
        table = self._job.with_name("orbits.csv")
        np.savetxt(table, orbits.T, delimiter=",", header="F_d,phi,phi_dot", comments="")
        keys = "points.file = 'orbits.csv'\ntrajectory = { duration = '1 periods', samples = 2 }\n"
        self.run(f"{PENDULUM}{keys}integrator.tolerance = {tolerance}", "--device=cpu")
        with h5py.File(self._result) as file:
            return np.array([file[f"trajectory_{name}"][:, -1] for name in ("phi", "phi_dot")])


def error_of(found: Array, exact: Array) -> float:
    turned = np.remainder(found[0] - exact[0] + math.pi, 2 * math.pi) - math.pi
    return float(max(np.abs(turned).max(), np.abs(found[1] - exact[1]).max()))


def loosest_tolerance(peer: Peer, probes: Array, exact: Array, error: float) -> float:
    """Among quarter decades, the last one that misses the error, which favours the peer."""
    tolerances = 10 ** np.arange(-5, -15, -0.25)
    reaches = (error_of(peer(probes, 1, float(each)), exact) <= error for each in tolerances)
    return float(tolerances[max(next(i for i, does in enumerate(reaches) if does) - 1, 0)])


def print_peers(program: Program, count: int) -> None:
    random = np.random.default_rng(1)
    probes = random.uniform([1.0, -3.0, -2.0], [1.5, 3.0, 2.0], (512, 3)).T
    exact = program.after_one_period(probes, 1e-15)
    error = error_of(program.after_one_period(probes, 1e-10), exact)
    job = (
        f"{PENDULUM}sweep.F_d = {{ from = 1, to = 1.5, points = {count} }}\n"
        f"trajectory = {{ duration = '{OUR_PERIODS} periods', samples = 2 }}"
    )
    ours = program.seconds(job) / count / OUR_PERIODS
    print(f"one orbit for one period, at error {error:.1e}: {1e9 * ours:.2f} ns", flush=True)
    orbits = np.array([np.linspace(1, 1.5, count), np.zeros(count), np.zeros(count)])
    for name, (peer, periods) in PEERS.items():
        tolerance = loosest_tolerance(peer, probes, exact, error)
        theirs = least_seconds(partial(peer, orbits, periods, tolerance)) / count / periods
        print(f"{name}, tolerance {tolerance:.1e}: {theirs / ours:.1f} times as long", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--shrink", type=int, default=1, help="divides the points, for a small GPU")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Program(arguments.program, Path(folder))
        for name, (job, points) in MAPS.items():
            count = points // arguments.shrink
            on_gpu = program.seconds(job.format(count))
            on_core = program.seconds(job.format(count // 256), "--threads=1") * 256
            print(f"{name}: {on_gpu:.2f} s, {on_core / on_gpu:.0f} times one core", flush=True)
        count = 2**20 // arguments.shrink
        rate = count * LORENZ_STEPS * LORENZ_OPERATIONS / program.seconds(LORENZ.format(count))
        print(
            f"RK4 on Lorenz: {rate:.3g} operations a second, {rate / peak_operations():.0%} of peak"
        )
        print_peers(program, count)


if __name__ == "__main__":
    main()
