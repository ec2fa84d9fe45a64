"""Jobs whose results are pinned, bit for bit, to the program's `numerics_version`.

`python tests/numerics/pinned.py PROGRAM` records the hashes that numerics-N.json lacks. It never
replaces one: a change that alters a bit must raise the version.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "program"))
from stored import bits, header, journals


class Case(NamedTuple):
    job: str
    # The interpreter gives the same bits, and for a few short orbits is quicker than compiling.
    interpreted: bool = False


EVERY_ANALYSIS = """
bifurcation = { transient = "20 periods", samples = 8, max_period = 4 }
basins = { duration = "80 periods", box = 1 }
lyapunov = { transient = "2 periods", duration = "10 periods" }
divergence = { offset = 1e-3, duration = 60 }
escape = { when = ["phi > pi", "phi < -pi"], duration = 30 }
trajectory = { duration = 20, samples = 8, offset = 1e-3 }
oscillation = { transient = "4 periods", duration = "3 periods" }
"""
MEASURES = """
statistics = { of = ["phi", "phi_dot"], transient = "40 periods", duration = "20.5 periods" }
spectrum = { transient = "40 periods", duration = "6 periods", samples = 210 }
ftle = {}
sali = { duration = 100, threshold = 1e-12 }
"""
PENDULUM = 'model.name = "forced-pendulum"\n'
INITIAL_CONDITIONS = "sweep.phi = [-2, 0.1, 1]\nsweep.phi_dot = [-1, 0.5]\n"
SWITCHES = '''
model.equations = """
x'' = -x - 0.2*abs(x')*x' + sign(cos(t)) + 0.3*mod(t, pi) - 0.1*floor(2*x) + max(0, y)
y' = min(x, 0.5) - y + 0.1*atan2(x', x) + 0.1*floor(mod(t, 2*pi)/pi)
"""
model.period = "2*pi"
sweep.x = [-1, 0.3, 2]
trajectory = { duration = "6 periods", samples = 25 }
escape = { when = ["x > 1.2", "y*t < -4"], duration = 40 }
'''


def with_method(method, job):
    fixed = method in ("rk4", "verlet", "yoshida6", "odeint-rk4")
    return f'integrator.method = "{method}"\n' + ("integrator.step = 0.2\n" if fixed else "") + job


def every_analysis(method):
    # The symplectic methods take no damping.
    undamped = "parameters.q = 0\n" if method in ("verlet", "yoshida6") else ""
    job = PENDULUM + "parameters.F_d = 1.35\n" + undamped + INITIAL_CONDITIONS + EVERY_ANALYSIS
    return Case(with_method(method, job), interpreted=method not in ("taylor", *ODEINT))


OWN = ("taylor", "dop853", "dopri5", "rk4", "verlet", "yoshida6")
ODEINT = ("odeint-rk4", "odeint-dopri5", "odeint-rkf78", "odeint-bs")

CASES = {
    **{f"{method}-every-analysis": every_analysis(method) for method in OWN + ODEINT},
    **{
        f"{method}-switches": Case(with_method(method, SWITCHES))
        for method in ("taylor", "dop853", "odeint-dopri5")
    },
    "single-precision": Case(
        'integrator.precision = "single"\n' + every_analysis("taylor").job, interpreted=True
    ),
    "doubling-cascade": Case(
        PENDULUM + "sweep.F_d = { from = 1.06, to = 1.085, points = 40 }\nbifurcation.samples = 70"
    ),
    "followed-both-ways": Case(
        PENDULUM
        + """sweep.F_d = { from = 0.9, to = 1.5, points = 7 }
        bifurcation = { transient = 95.5, samples = 4, follow = "both" }
        lyapunov = { transient = 10, duration = "10.5 periods" }
        oscillation = { transient = "3.25 periods", duration = 30 }"""
    ),
    "chaotic-basins": Case(
        PENDULUM
        + """sweep.F_d = [1.07, 1.15]
        sweep.phi = { from = -3, to = 3, points = 6 }
        sweep.phi_dot = { from = -2, to = 2, points = 6 }
        basins.box = 2"""
    ),
    "angle-section": Case(
        PENDULUM
        + """sweep.F_d = [1.15, 1.35, 1.47]
        section = { where = "phi = 1", crossing = "both" }
        bifurcation = { transient = "30 periods", samples = 8, follow = "up" }""",
        interpreted=True,
    ),
    "lorenz": Case(
        """model.name = "lorenz"
        sweep.rho = [0.5, 15, 28, 160]
        sweep.x = [-3, 1]
        bifurcation.samples = 8
        basins = { duration = 400, bound = 1000 }"""
    ),
    "surface-section": Case(
        """model.name = "rossler"
        sweep.c = [2.5, 2.83, 3.5, 5.7]
        section.where = "y = 0"
        bifurcation.samples = 8"""
    ),
    "rotation-or-rest": Case(
        """model.equations = "x'' = 0.5 - sin(x) - 0.2*x'"
        model.angles = ["x"]
        points = { count = 12, x = [-3, 3], x_dot = [-4, 4] }
        basins = {}
        bifurcation.samples = 4"""
    ),
    **{
        f"{method}-measures": Case(
            with_method(method, PENDULUM + "sweep.F_d = [0.5, 1.15, 1.35]" + MEASURES),
            interpreted=method == "dop853",
        )
        for method in ("taylor", "dop853")
    },
    "skeleton": Case(
        PENDULUM + "sweep.F_d = [0.95, 1.07]\ncontinuation.max_period = 2\nfloquet = {}"
    ),
    "curves": Case(
        """model.name = "henon"
        sweep = { b = [0.1, 0.4], a = [-0.3, 1] }
        continuation.max_period = 2""",
        interpreted=True,
    ),
    "constraints": Case(
        """model.name = "spherical-pendulum"
        sweep.theta0 = [0.4, 1]
        lyapunov = { transient = 1, duration = 5 }""",
        interpreted=True,
    ),
    **{
        name: Case(f'model.name = "{name}"\n{tables}', interpreted=True)
        for name, tables in {
            "henon": "sweep.a = [1, 1.4]\nbifurcation.samples = 8\nlyapunov = {}",
            "impact-pendulum": "sweep.r = [0.2, 0.8]\nlyapunov = { transient = 0, duration = 40 }",
            "stick-slip": "trajectory = { duration = 20, samples = 9 }",
            "kuramoto": "trajectory = { duration = 2, samples = 3 }",
            "triple-pendulum": "trajectory = { duration = 1, samples = 3 }",
            "van-der-pol": "sweep.mu = [1000]\ntrajectory = { duration = 2000, samples = 9 }",
        }.items()
    },
    **{
        f"{method}-failures": Case(
            with_method(
                method,
                """model.equations = "x' = a*x^2 - sqrt(x) - b*sign(x - 2)"
                integrator.max_steps = 5000
                sweep = { a = [0, 1], b = [0, 9], x = [1, 3] }
                trajectory = { duration = 3, samples = 7 }""",
            ),
            interpreted=True,
        )
        for method in ("taylor", "dop853")
    },
}


def run(program, folder, case, *options):
    (folder / "job.toml").write_text(case.job, encoding="utf-8")
    environment = os.environ | ({"CHAOSWEEP_CXX": "none"} if case.interpreted else {})
    command = [program, "run", "job.toml", "--force", "--threads=1", *options]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return folder / "job.h5"


def hashes_of(result):
    """A short hash of each variable's values."""
    return {
        name: hashlib.sha256(
            values if isinstance(values, bytes) else repr(values).encode()
        ).hexdigest()[:12]
        for name, values in bits(result).items()
    }


def hash_file(program, folder):
    """The file for the program's `numerics_version`, which its journals state."""
    job = Case(PENDULUM + "trajectory.duration = 1", interpreted=True)
    version = header(journals(run(program, folder, job, "--shard", "0/2"))[0])["numerics"]
    return Path(__file__).with_name(f"numerics-{version}.json")


def record(program):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = hash_file(program, folder)
        hashes = json.loads(path.read_text()) if path.exists() else {}
        for name, case in CASES.items():
            if name not in hashes:
                hashes[name] = hashes_of(run(program, folder, case))
    lines = [f"{json.dumps(name)}: {json.dumps(hashes[name])}" for name in sorted(hashes)]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
