"""Runs AUTO-07p, one branch after another, as its user would."""

import math
import resource
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

LIBRARY = Path("/usr/lib/auto-07p/lib")
# By AUTO's type of point: our `special_kind`.
KINDS = {1: 4, 2: 1, 3: 5, 5: 1, 6: 4, 7: 2, 8: 3}
# The type of a point at which a run has been told to stop.
STOP = -4

Constants = Mapping[str, object]
Point = tuple[int, float]

_SOURCE = """
subroutine func(ndim, u, icp, par, ijac, f, dfdu, dfdp)
  implicit double precision (a-h, o-z)
  dimension u(ndim), icp(*), par(*), f(ndim), dfdu(ndim, ndim), dfdp(ndim, *)
  {rates}
  if (ijac == 0) return
  dfdu = 0
  {jacobian}
  if (ijac == 1) return
  dfdp(:, 1) = 0
  {by_parameter}
end
subroutine stpnt(ndim, u, par, t)
  implicit double precision (a-h, o-z)
  dimension u(ndim), par(*)
  {start}
end
""" + "".join(f"subroutine {name}\nend\n" for name in ("bcnd", "icnd", "fopt", "pvls"))


@dataclass(frozen=True)
class Equations:
    """Fortran statements. The parameter that varies is par(1)."""

    rates: str
    jacobian: str
    by_parameter: str
    start: str


@dataclass(frozen=True)
class Run:
    """One branch. It starts from the last special point of a kind on the branch before."""

    constants: Constants
    after: int | None = None
    # Its number of mesh intervals, in multiples of the first cycle's.
    length: int = 1


def child_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def build(equations: Equations, folder: Path) -> None:
    (folder / "model.f90").write_text(_SOURCE.format(**vars(equations)))
    flags = ["-O3", "-march=native", "-fopenmp", "-ffree-line-length-none"]
    objects = sorted(map(str, LIBRARY.glob("*.o")))
    command = ["gfortran", *flags, "model.f90", *objects, "-llapack", "-lblas", "-o", "auto"]
    subprocess.run(command, cwd=folder, check=True)


def follow(
    folder: Path, runs: Sequence[Run], shared: Constants, intervals: int
) -> tuple[float, list[Point]]:
    """The CPU seconds of all runs, and their special points. It stops at one that has no start."""
    points: list[Point] = []
    labels: dict[int, str] = {}
    began = child_seconds()
    for run in runs:
        constants: dict[str, object] = {
            "ICP": [1],
            "NTST": intervals * run.length,
            "NPR": 0,
            "NMX": 2000,
            "IID": 0,
        }
        constants |= {"JAC": 1, "MXBF": 0, **shared, **run.constants}
        if run.after is not None:
            if run.after not in labels:
                break
            constants["IRS"] = int(labels[run.after])
            (folder / "fort.8").replace(folder / "fort.3")
        (folder / "fort.2").write_text("".join(f"{k} = {v}\n" for k, v in constants.items()))
        environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run(["./auto"], cwd=folder, env=environment, check=True, capture_output=True)
        labels = {}
        for row in map(str.split, (folder / "fort.7").read_text().splitlines()):
            code = int(math.fmod(int(row[2]), 10)) if row and row[0] != "0" else 0
            if code in KINDS or code == STOP:
                labels[KINDS.get(code, STOP)] = row[3]
            if code in KINDS and constants["ICP"] in ([1], [1, 11]):
                points.append((KINDS[code], float(row[4])))
    return child_seconds() - began, points
