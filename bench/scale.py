"""Measures what very large runs cost beside their orbits: memory, journals, the merge and signals.

    build/venv/bin/python bench/scale.py [--folder DIR] [memory] [tiles] [merge] [signals]

It needs about 4 GB of disk, and removes its files. `tiles` also measures MPI if chaosweep-mpi is
built.
"""

import argparse
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(__file__).parents[1] / "build/release/bin/chaosweep"
PENDULUM = 'model.name = "forced-pendulum"\n'
MAP = """
sweep.phi = { from = -3, to = 3, points = 10000 }
sweep.phi_dot = { from = -3, to = 3, points = 10000 }
"""
HUNDRED_MILLION = {
    "escape map": MAP + 'escape = { when = ["phi > 1"], duration = 0.01 }',
    "basin map": MAP + "parameters.F_d = 1.35\nbasins.duration = 0.01",
    "diagram": """
sweep.F_d = { from = 1, to = 1.5, points = 100000000 }
bifurcation = { transient = 0, samples = 1, max_period = 0 }
""",
}
# Orbits that are planned long get the smallest tiles, and these end after one step.
MANY_TILES = """
sweep.F_d = { from = 1, to = 1.5, points = 3200000 }
trajectory = { duration = 1e9, samples = 2 }
integrator.max_steps = 1
"""
TILES = 100_000
SHARDS = 1000
WIDE_POINTS = """
sweep.F_d = { from = 1, to = 1.5, points = 300000 }
trajectory = { duration = 1, samples = 134 }
"""


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.megabytes:.0f} MB, {self.cpu:.1f} s of CPU, {self.wall:.1f} s"


def measure(*command: object, status: int = 0) -> Cost:
    began = time.monotonic()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([str(word) for word in command], stdout=log, stderr=log)
        _, ended, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ended)
        if process.returncode != status:
            log.seek(0)
            raise SystemExit(f"{command} exited with {process.returncode}:\n{log.read()}")
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)


def begin(job: str) -> None:
    """Clears the folder, and compiles the job's kernel so that no measure includes the compiler."""
    shutil.rmtree("job.h5.parts", ignore_errors=True)
    Path("job.h5").unlink(missing_ok=True)
    Path("job.toml").write_text(PENDULUM + job, encoding="utf-8")
    measure(PROGRAM, "run", "job.toml", "--shard", "999999/1000000")
    shutil.rmtree("job.h5.parts")


def run(*arguments: object) -> Cost:
    return measure(PROGRAM, "run", "job.toml", *arguments)


def memory() -> None:
    for name, job in HUNDRED_MILLION.items():
        begin(job)
        print(f"{name}, 1e8 points")
        print(f"  run --shard 0/1: {run('--threads', 2, '--shard', '0/1')}")
        print(f"  merge: {measure(PROGRAM, 'merge', 'job.h5')}")
        print(f"  result: {Path('job.h5').stat().st_size / 1e6:.0f} MB")
        print(f"  plot: {measure(PROGRAM, 'plot', 'job.h5')}", flush=True)


def tiles() -> None:
    begin(MANY_TILES)
    bare = run("--shard", "999999/1000000").cpu
    print(f"a shard with no work and no journals: {bare * 1e3:.0f} ms of CPU")
    whole = run("--threads", 1, "--shard", "0/1")
    print(f"computing and journalling: {whole.cpu / TILES * 1e6:.0f} us of CPU a tile")
    scan = measure(PROGRAM, "info", "job.h5")
    print(f"indexing: {(scan.cpu - bare) / TILES * 1e6:.1f} us of CPU a tile")
    merged = measure(PROGRAM, "merge", "job.h5")
    print(f"merging: {(merged.cpu - bare) / TILES * 1e6:.0f} us of CPU a tile")

    begin(MANY_TILES)
    run("--shard", f"1/{SHARDS}")
    (journal,) = Path("job.h5.parts").iterdir()
    for copy in range(1, SHARDS):
        shutil.copy(journal, journal.with_stem(str(copy)))
    late = run("--threads", 1, "--shard", f"0/{SHARDS}")
    print(f"a shard beside {SHARDS} journals of others: {late.cpu * 1e3:.0f} ms of CPU")

    if (mpi := PROGRAM.with_name("chaosweep-mpi")).exists():
        begin(MANY_TILES)
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", 3]
        # In a container the only user is often root.
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        dealt = measure(*launcher, mpi, "run", "job.toml", "--threads", 1, "--shard", "0/1")
        print(f"three ranks: {dealt.cpu / TILES * 1e6:.0f} us of CPU a tile", flush=True)


def merge() -> None:
    begin(WIDE_POINTS)
    run("--shard", "0/1")
    cost = measure(PROGRAM, "merge", "job.h5")
    size = Path("job.h5").stat().st_size / 1e6
    print(f"merging {size:.0f} MB of wide points: {cost}", flush=True)


def signals() -> None:
    def has(pattern: str) -> Callable[[], bool]:
        return lambda: any(path.stat().st_size > 1e8 for path in Path().glob(pattern))

    begin(WIDE_POINTS)
    for stage, reached in [("tiles", has("*/*.journal")), ("merge", has("*/*.unfinished"))]:
        with subprocess.Popen([PROGRAM, "run", "job.toml"], stderr=subprocess.DEVNULL) as process:
            while not reached():
                time.sleep(0.005)
            began = time.monotonic()
            process.send_signal(signal.SIGTERM)
        print(f"TERM in the {stage}: status {process.returncode}, {time.monotonic() - began:.2f} s")


def durations() -> None:
    print("Peak MB at a duration of 100 and of 10,000 periods")
    for analysis in ("statistics", "ftle", "sali", "spectrum"):
        print(f"{analysis:<12}", end="")
        for periods in (100, 10_000):
            drives = "[sweep]\nF_d = { from = 1.15, to = 1.25, points = 256 }\n"
            begin(f'{drives}[{analysis}]\nduration = "{periods} periods"\n')
            print(f"{run().megabytes:8.0f}", end="")
        print()


def main() -> None:
    parts = {part.__name__: part for part in (memory, durations, tiles, merge, signals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--folder", help="where to write (default: the temporary folder)")
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}")
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        os.chdir(Path(folder).absolute())
        for name in arguments.parts:
            parts[name]()


if __name__ == "__main__":
    main()
