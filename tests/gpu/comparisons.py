"""Jobs whose results must have the same bits on a GPU and on the CPU.

test_gpu.py runs them behind a test double of the driver. On a real GPU, scripts/check-gpu runs
`python comparisons.py PROGRAM [WRAPPER...]`, which needs only h5py.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "program"))
from jobs import axis, builtin, equations, pendulum, table
from stored import bits

PLANE = "[sweep]\n" + axis("phi", -3, 3, 64) + axis("phi_dot", -3, 3, 33)
DRIVES = "[sweep]\n" + axis("F_d", 0.5, 1.5, 2100)
FUNCTIONS = """
x' = v - 0.1*tan(asin(0.5*tanh(x))) + 0.1*acos(0.5*cos(t)) - 0.1*sinh(v)/cosh(v)
v' = 0.3*sign(cos(t)) - atan(x)*(1 + x^2)^0.3 - 0.2*v*exp(-v^2) + 0.1*log(2 + v^2)
"""
NETWORK = """
x[i]' = k*sum(j, erf(x[j] - x[i])) - asinh(x[i+1]) + if(t < 0.5, exprel(-x[i]), log1p(x[i]^2))
"""


def method(name, **keys):
    return table("integrator", method=name, **keys)


# Between them they have every analysis, every method, both precisions and every function.
JOBS = {
    "bifurcation": pendulum()
    + DRIVES
    + table("bifurcation", transient="40 periods", samples=8, max_period=2),
    "basins": pendulum(1.35) + PLANE + method("dopri5", tolerance=1e-7) + "[basins]\n",
    "lyapunov": pendulum()
    + DRIVES
    + method("taylor", precision="single")
    + table("lyapunov", transient="2 periods", duration="10 periods"),
    "divergence": pendulum(1.15)
    + PLANE
    + method("rk4", step=0.3)
    + table("divergence", offset=1e-2, duration=40),
    "escape": pendulum(1.15, q=0)
    + PLANE
    + method("verlet", step=0.3)
    + table("escape", when=["phi > 4", "phi < -4"], duration=20),
    "oscillation": pendulum(0, q=0)
    + PLANE
    + method("yoshida6", step=0.5)
    + table("oscillation", transient=0, duration=20),
    "trajectory": equations(FUNCTIONS)
    + "[sweep]\n"
    + axis("x", -2, 2, 2100)
    + method("dop853", tolerance=1e-5)
    + table("trajectory", duration=2, samples=4),
    "followed sections": builtin("lorenz")
    + "[sweep]\n"
    + axis("x", 1, 9, 2050)
    + axis("rho", 10, 28, 2)
    + method("taylor", tolerance=1e-6)
    + table("bifurcation", transient=4, samples=2, max_period=0, follow="up"),
    "statistics": pendulum()
    + DRIVES
    + method("taylor", tolerance=1e-7)
    + table("statistics", of=["phi", "phi_dot"], transient="2 periods", duration="3.5 periods"),
    "spectrum": pendulum()
    + DRIVES
    + method("taylor", tolerance=1e-7)
    + table("spectrum", transient="8 periods", duration="2 periods", samples=64),
    "ftle": pendulum(1.15) + PLANE + method("taylor", tolerance=1e-7) + table("ftle", duration=30),
    "sali": builtin("kicked-rotor")
    + "[sweep]\n"
    + axis("x", -3, 3, 2100)
    + table("sali", duration=100),
    "map": builtin("henon")
    + "[sweep]\n"
    + axis("a", 1, 1.4, 2100)
    + table("lyapunov", transient=20, duration=100),
    "impacts and contact": builtin("impact-pendulum")
    + "[sweep]\n"
    + axis("r", 0.1, 0.9, 2100)
    + method("taylor", tolerance=1e-7)
    + table("lyapunov", transient=0, duration="4 periods"),
    "sliding": builtin("stick-slip")
    + "[sweep]\n"
    + axis("v", 0.1, 0.5, 2100)
    + method("dopri5", tolerance=1e-6)
    + table("trajectory", duration=8, samples=3),
    "stiff": builtin("van-der-pol")
    + "[sweep]\n"
    + axis("mu", 500, 1000, 2100)
    + method("stiff", tolerance=1e-4)
    + table("trajectory", duration=100, samples=3),
    "network": equations(NETWORK)
    + "[indices]\ni = 4\nj = 4\n[initial]\nx = '0.3*i'\n[sweep]\n"
    + axis("k", 0, 1, 2100)
    + method("dopri5", tolerance=1e-5)
    + table("trajectory", duration=1, samples=2),
}


def share_on_gpu(messages):
    return int(re.search(r"(\d+)% of the steps on", messages)[1])


def main(program, *wrapper):
    failures = 0
    for name, text in JOBS.items():
        with tempfile.TemporaryDirectory() as folder:
            job, on_cpu, on_gpu = (Path(folder) / file for file in ("job.toml", "c.h5", "g.h5"))
            job.write_text(text, encoding="utf-8")
            subprocess.run([program, "run", job, "-q", "-o", on_cpu], check=True)
            command = [*wrapper, program, "run", job, "--device=cuda", "-o", on_gpu]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            same = done.returncode == 0 and bits(on_cpu) == bits(on_gpu)
            if same and share_on_gpu(done.stderr) > 0:
                print(f"{name}: the same bits, with {share_on_gpu(done.stderr)}% on the GPU")
            else:
                print(f"{name}: FAILED\n{done.stdout}{done.stderr}")
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
