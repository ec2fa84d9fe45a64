"""Names, units and numbers as matplotlib text. Only a model's labels are ever read as TeX."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

import xarray as xr
from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from matplotlib.textpath import text_to_path

from chaosweep.errors import InputError, quote, unknown
from chaosweep.figures.names import split
from chaosweep.figures.ticks import in_pi
from chaosweep.result import table, words

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_NO_UNITS = ("", "1")
# Control characters have no glyphs, and are not allowed in an SVG.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f]")
_OWN_LABELS = "figure_labels"


def plain(text: object) -> str:
    """Text that is drawn as it stands. With TeX off, the dollar is all that matplotlib reads."""
    return _CONTROLS.sub(" ", str(text)).replace("$", r"\$")


def relabelled(data: xr.Dataset, labels: Mapping[str, str]) -> xr.Dataset:
    """The result with labels that take the place of its model's."""
    known = [
        "t",
        *words(data, "states"),
        *words(data, "indices"),
        *(name for part in ("parameters", "observables", "sweep") for name in table(data, part)),
        *(str(name) for name, variable in data.variables.items() if "sets" in variable.attrs),
    ]
    for name, label in labels.items():
        if name not in known:
            raise unknown("name", name, dict.fromkeys(known))
        if not _parses(label):
            raise InputError(f"the label {quote(label)} is not TeX that matplotlib can set")
    return data.assign_attrs({_OWN_LABELS: dict(labels)})


def symbol(data: xr.Dataset, name: str) -> str:
    """How a parameter, state or observable is written: its TeX label, or else its name."""
    label = data.attrs.get(_OWN_LABELS, {}).get(name) or table(data, "labels").get(name)
    array, subscript = split(name)
    if subscript and not label:
        formula = re.fullmatch(r"\$([^$]+)\$", whole := symbol(data, array))
        return f"${{{formula[1]}}}_{{{subscript[1:-1]}}}$" if formula else whole + plain(subscript)
    label = label or _attribute(data, name, "label")
    if isinstance(label, str) and label and _parses(label):
        return label
    if name == "t":
        return "$n$" if data.attrs.get("map") else "$t$"
    return plain(name)


def units(data: xr.Dataset, name: str) -> str:
    """The units of a variable or of a name in the model, with raised powers; may be empty."""
    text = str(_attribute(data, name, "units") or table(data, "units").get(split(name)[0], ""))
    if text in _NO_UNITS:
        return ""
    return plain(re.sub(r"\^(-?\d+)(?![\d.])", lambda m: m[1].translate(_SUPERSCRIPTS), text))


def with_units(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def axis_label(data: xr.Dataset, name: str) -> str:
    """The label of an axis along a name of the model."""
    return with_units(symbol(data, name), units(data, name))


def section_label(data: xr.Dataset, variable: str) -> str:
    """The label of a variable with a value at each section point."""
    if variable == "return_time":
        return with_units("return time", units(data, variable))
    return axis_label(data, variable.removeprefix("section_"))


def sweep_label(data: xr.Dataset, name: str) -> str:
    """The label of a swept name, which for a state means its initial value."""
    is_state = split(name)[0] in (split(state)[0] for state in words(data, "states"))
    return ("initial " if is_state else "") + axis_label(data, name)


def theory_label(data: xr.Dataset, variable: str, what: str | None = None) -> str:
    """The label of a formula from [theory], which states any approximation that it makes."""
    name = what or plain(variable.removeprefix("theory_").replace("_", " "))
    approximation = data[variable].attrs.get("approximation")
    if approximation is None:
        return f"{name} (theory)"
    return f"{name} (approximation: {plain(approximation)})"


def numeral(value: float, digits: int = 6) -> str:
    if math.isnan(value):
        return "no value"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0.0:.{digits}g}").replace("-", "−")


def share(fraction: float) -> str:
    """A percentage that never rounds a few cells to none, or nearly all to all."""
    if 0 < fraction < 0.001:
        return "<0.1%"
    if 0.999 < fraction < 1:
        return ">99.9%"
    return f"{100 * fraction:.1f}%".replace(".0%", "%")


def assignment(data: xr.Dataset, name: str, value: float | str) -> str:
    """'name = value unit', for a number or an expression as the job gives it."""
    unit = units(data, name)
    if isinstance(value, str):
        if degrees := re.fullmatch(r"\s*(-?[\d.]+)\s*\*\s*deg\s*", value):
            shown, unit = f"{degrees[1]}°", ""
        else:
            shown = re.sub(r"\bpi\b", "π", plain(value))
        shown = re.sub(r"^-", "−", shown)
    else:
        angle = name in words(data, "angles")
        shown = (in_pi(value) if angle else None) or numeral(value)
    if unit and shown != "0":
        shown += " " + re.sub(r"^1/", "/", unit)
    return f"{symbol(data, name)} = {shown}"


def member_label(data: xr.Dataset, name: str, value: float) -> str:
    """The legend label of one curve of a family: a parameter's value, or an initial value."""
    return "from " * (name in words(data, "states")) + assignment(data, name, value)


def width(text: str, size: float) -> float:
    """The width in points of the longest line, at a font size in points."""
    font = FontProperties(size=size)
    return max(
        text_to_path.get_text_width_height_descent(line or " ", font, is_math_text(line))[0]
        for line in text.split("\n")
    )


def wrap(pieces: Iterable[str], separator: str, room: float, size: float) -> str:
    """Join pieces into lines of at most `room` points. No piece is cut, since it may be TeX."""
    lines: list[str] = []
    used = 0.0
    for piece in pieces:
        needed = width(piece, size) + 0.35 * size * len(separator)
        if lines and used + needed <= room:
            lines[-1] += separator + piece
            used += needed
        else:
            if lines:
                lines[-1] += separator.rstrip()
            lines.append(piece)
            used = needed
    return "\n".join(lines)


def wrap_words(text: str, room: float, size: float) -> str:
    """Break text at the spaces that are outside TeX."""
    word = r"(?:\\\$|\$[^$]*\$|[^ ])+"
    return "\n".join(wrap(re.findall(word, line), " ", room, size) for line in text.split("\n"))


def _attribute(data: xr.Dataset, name: str, key: str) -> object:
    """An attribute of the first variable that holds the name and has it."""
    holders = (v for v in (name, f"trajectory_{name}", f"section_{name}") if v in data.variables)
    return next((data[v].attrs[key] for v in holders if key in data[v].attrs), None)


@lru_cache(maxsize=256)
def _parses(label: str) -> bool:
    if "\n" in label or _CONTROLS.search(label):
        return False
    try:
        MathTextParser("path").parse(label)
    except (ValueError, RecursionError):
        return False
    return True
