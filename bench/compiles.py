"""The time and memory that it takes to compile large models, with an empty cache."""

import os
import tempfile
from pathlib import Path

from scale import PROGRAM, measure

BRIEF = "{ transient = 0, duration = 1e-3 }"
HODGKIN_HUXLEY = [
    "v' = 10 - 120*m^3*h*(v - 50) - 36*n^4*(v + 77) - 0.3*(v + 54.4)",
    "m' = 0.1*(v + 40)/(1 - exp(-(v + 40)/10))*(1 - m) - 4*exp(-(v + 65)/18)*m",
    "h' = 0.07*exp(-(v + 65)/20)*(1 - h) - h/(1 + exp(-(v + 35)/10))",
    "n' = 0.01*(v + 55)/(1 - exp(-(v + 55)/10))*(1 - n) - 0.125*exp(-(v + 65)/80)*n",
]


def job(lines: list[str], analysis: str, angles: int = 0) -> str:
    """With enough points for the widest kernel."""
    names = [f"a{i}" for i in range(angles)]
    equations = "\n".join(lines)
    return (
        f'model.equations = """{equations}"""\nmodel.angles = {names!r}\n{analysis}\n'
        "sweep.t = { from = 0, to = 1, points = 32 }\n"
    )


def multiple_pendulum(size: int) -> str:
    def term(i: int, j: int) -> str:
        return f"{size - max(i, j)}*(cos(a{i} - a{j})*a{j}'' + sin(a{i} - a{j})*a{j}'^2)"

    lines = [
        " + ".join(term(i, j) for j in range(size)) + f" + {size - i}*9.8*sin(a{i}) = 0"
        for i in range(size)
    ]
    return job(lines, f"lyapunov = {BRIEF}", size)


def ring(size: int) -> str:
    lines = [
        f"a{i}'' = -0.5*a{i}' - sin(a{i}) + cos(t)"
        f" + 0.3*(sin(a{(i + 1) % size} - a{i}) + sin(a{(i - 1) % size} - a{i}))"
        for i in range(size)
    ]
    return job(lines, "trajectory = { duration = 1e-3, samples = 2 }", size)


def lorenz_96(size: int) -> str:
    lines = [
        f"x{i}' = (x{(i + 1) % size} - x{(i - 2) % size})*x{(i - 1) % size} - x{i} + 8"
        for i in range(size)
    ]
    return job(lines, f"lyapunov = {BRIEF}")


def network(size: int, equation: str) -> str:
    indices = f'indices = {{ i = {size}, j = {size} }}\ninitial.x = "sin(i)"\n'
    return job([equation], indices + "trajectory = { duration = 1e-3, samples = 2 }")


def main() -> None:
    jobs = {
        "Hodgkin-Huxley, all exponents": job(HODGKIN_HUXLEY, f"lyapunov = {BRIEF}"),
        "quadruple pendulum, all exponents": multiple_pendulum(4),
        **{f"ring of {size} pendulums": ring(size) for size in (2, 20, 200)},
        "ring of 1000, indexed": network(
            1000,
            "x[i]'' = -0.5*x[i]' - sin(x[i]) + cos(t) "
            "+ 0.3*(sin(x[i+1] - x[i]) + sin(x[i-1] - x[i]))",
        ),
        "100 coupled all to all by sines": network(100, "x[i]' = i + sum(j, sin(x[j] - x[i]))"),
        "100 coupled all to all by tanh": network(100, "x[i]' = i + sum(j, tanh(x[j] - x[i]))"),
        **{f"Lorenz-96, {size} states, all exponents": lorenz_96(size) for size in (4, 40, 64)},
    }
    for name, text in jobs.items():
        with tempfile.TemporaryDirectory() as folder:
            os.environ["CHAOSWEEP_CACHE"] = folder
            path = Path(folder) / "job.toml"
            path.write_text(text)
            cost = measure(PROGRAM, "run", path, "-o", path.with_suffix(".h5"), "--threads", 1)
            print(f"{name:<40}{cost}", flush=True)


if __name__ == "__main__":
    main()
