"""Builds and runs AUTO-07p."""

import math
import resource
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LIBRARY = Path("/usr/lib/auto-07p/lib")
# By AUTO's type of point: our `special_kind`.
KINDS = {1: 4, 2: 1, 3: 5, 5: 1, 6: 4, 7: 2, 8: 3}
# By that kind: the name under which a run can be told to stop there.
NAMES = {1: "LP", 2: "PD", 3: "TR", 4: "BP", 5: "HB"}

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
  dfdp(:, 1:3) = 0
  {by_parameter}
end
""" + "".join(f"subroutine {name}\nend\n" for name in ("stpnt", "bcnd", "icnd", "fopt", "pvls"))


@dataclass(frozen=True)
class Equations:
    """Fortran statements. The parameter that varies is par(1)."""

    rates: str
    jacobian: str
    by_parameter: str


def child_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def build(equations: Equations, folder: Path) -> None:
    (folder / "model.f90").write_text(_SOURCE.format(**vars(equations)))
    flags = ["-O3", "-march=native", "-fopenmp", "-ffree-line-length-none"]
    objects = sorted(map(str, LIBRARY.glob("*.o")))
    command = ["gfortran", *flags, "model.f90", *objects, "-o", "auto"]
    subprocess.run(command, cwd=folder, check=True)


def follow(folder: Path, constants: Mapping[str, object]) -> tuple[float, list[Point]]:
    """The CPU seconds of one run, and the special points that it finds."""
    (folder / "fort.2").write_text("".join(f"{k} = {v!r}\n" for k, v in constants.items()))
    environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    began = child_seconds()
    subprocess.run(["./auto"], cwd=folder, env=environment, check=True, capture_output=True)
    seconds = child_seconds() - began
    rows = [row for row in map(str.split, (folder / "fort.7").read_text().splitlines()) if row]
    codes = [(int(math.fmod(int(row[2]), 10)), float(row[4])) for row in rows if row[0] != "0"]
    return seconds, [(KINDS[code], value) for code, value in codes if code in KINDS]


def converged(folder: Path, constants: Mapping[str, Any]) -> dict[str, Any]:
    """Fits an orbit from a file to its mesh, by steps in an unused parameter. Gives the restart."""
    idle = {"ICP": [3, 11], "RL0": -9, "RL1": 9, "DS": 0.01, "DSMAX": 0.1, "NMX": 8, "IAD": 1}
    follow(folder, {**constants, **idle, "ISP": 0, "ILP": 0})
    (folder / "fort.8").replace(folder / "fort.3")
    return {k: v for k, v in constants.items() if k not in ("dat", "PAR")} | {"IRS": 2}
