"""Pieces of job files that several tests share."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"

GRID_G = """
[sweep]
phi = { from = "-pi", to = "pi", points = 64, endpoint = false }
phi_dot = { from = -3, to = 3, points = 64 }
"""


def builtin(name, **parameters):
    lines = "".join(f"{key} = {value!r}\n" for key, value in parameters.items())
    return f'[model]\nname = "{name}"\n[parameters]\n{lines}'


def pendulum(drive=None, **parameters):
    return builtin("forced-pendulum", **({} if drive is None else {"F_d": drive}), **parameters)


def equations(text, **keys):
    lines = "".join(f"{key} = {value!r}\n" for key, value in keys.items())
    return f'[model]\nequations = """\n{text}\n"""\n{lines}'


def table(name, /, **keys):
    return f"\n[{name}]\n" + "".join(f"{key} = {value!r}\n" for key, value in keys.items())


def axis(name, first, last, points):
    return f"{name} = {{ from = {first!r}, to = {last!r}, points = {points} }}\n"


def until(duration):
    return table("trajectory", duration=duration, samples=2)


def end(result, *states):
    return [result[f"trajectory_{state}"].values[..., -1].tolist() for state in states]


def example(name):
    return (EXAMPLES / f"{name}.toml").read_text(encoding="utf-8")
