"""The panels of [trajectory]: traces against time, beside the orbit's portrait."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import xarray as xr
from matplotlib.axes import Axes

from chaosweep.figures import (
    decoration,
    elements,
    orbits,
    portraits,
    selection,
    text,
    theme,
    traces,
)
from chaosweep.figures.decoration import Entry
from chaosweep.figures.options import Options
from chaosweep.figures.orbits import Family
from chaosweep.figures.panels import Panel
from chaosweep.figures.space_time import draw_space_time
from chaosweep.result import words

_MOST_STRIPS = 6
_MOST_OVERLAID_NAMES = 4


def trajectory_panels(data: xr.Dataset, options: Options, names: Sequence[str] = ()) -> list[Panel]:
    """The usual panels, or the traces of the given states and observables alone."""
    family = orbits.choose_family(data, options)
    groups = [[name] for name in names] or trace_groups(data, len(family.members))
    rows = elements.rows(data)
    if len(family.members) == 1 and rows and not names:
        groups = [[rows[0]], *groups[: _MOST_STRIPS - 1]]
    if len(family.members) > 1 and set(names) & set(rows):
        one = selection.middle_slice(data, [])
        family = orbits.choose_family(one, options)
    draws: list[Callable[[Axes], list[Entry]]] = [
        partial(draw_space_time, data=family.members[0].data, name=group[0], options=options)
        if group[0] in rows
        else partial(traces.draw_traces, members=family.members, names=group)
        for group in groups
    ]
    if orbits.has_twin(data) and not names:
        draws.append(partial(traces.draw_separation, members=family.members))
    boxes = [] if names else _portrait_panels(family)

    key = family.entries() + (traces.twin_entries(data) if len(family.members) == 1 else [])

    def strip(draw: Callable[[Axes], list[Entry]], leads: bool, ax: Axes) -> None:
        entries = draw(ax)
        decoration.set_limits(ax, "x", options.xlim)
        if leads:
            entries = key + entries
            decoration.set_limits(ax, "y", options.ylim)
            if not boxes:
                family.add_colour_bar(ax)
        decoration.legend(ax, entries)

    aspect = 0.5 if len(draws) == 1 else 0.33 if len(draws) <= 3 else 0.22
    strips = [
        Panel(partial(strip, draw, index == 0), aspect, "time", family.notes, key=key)
        for index, draw in enumerate(draws)
    ]
    return strips + [replace(box, key=family.entries()) for box in boxes]


def trace_groups(data: xr.Dataset, orbit_count: int) -> list[list[str]]:
    """The names in each strip. Colour tells orbits apart if there are several, else names."""
    places, speeds = orbits.positions(data), orbits.velocities(data)
    if orbit_count > 1 or orbits.has_twin(data):
        # An observable says more of a whole network than a few of its elements do.
        summary = orbits.observables(data)[:1] if elements.rows(data) else []
        return [[name] for name in (summary + places[:3] + speeds[:1])[:3]]
    others = orbits.observables(data)
    energies = [n for n in others if n in ("kinetic", "potential") or n.startswith("energy")]
    groups: list[list[str]] = []
    for kind in (places, speeds):
        same_units = len({text.units(data, f"trajectory_{name}") for name in kind}) == 1
        together = (
            (speeds or elements.rows(data)) and same_units and len(kind) <= _MOST_OVERLAID_NAMES
        )
        groups += [kind] if together and kind else [[name] for name in kind]
    groups += [energies] if energies else []
    return (groups + [[name] for name in others if name not in energies])[:_MOST_STRIPS]


def _swings(data: xr.Dataset, places: list[str]) -> bool:
    """Whether two positions trace a readable figure, which an angle that rotates does not."""
    angles = (data[f"trajectory_{name}"] for name in places if name in words(data, "angles"))
    rotates = any(portraits.rotates(angle.values) for angle in angles)
    return bool(orbits.velocities(data)) and not rotates


def _portrait_panels(family: Family) -> list[Panel]:
    members, first = family.members, family.members[0].data
    twins = orbits.has_twin(first) and len(members) == 1
    plane = portraits.phase_plane(first)

    def lead(ax: Axes) -> None:
        portraits.draw_portrait(ax, members, plane)
        family.add_colour_bar(ax)

    if portraits.space_path(first) is not None:
        prefixes = ["trajectory", "twin"] if twins else ["trajectory"]
        path = partial(portraits.draw_path, members=members, prefixes=prefixes)
        return [
            Panel(path, 0.9, notes=family.notes, three_d=True),
            Panel(lead, 0.8, None, family.notes),
        ]
    if not plane or (elements.rows(first) and not orbits.velocities(first)):
        return []
    panels = [Panel(lead, 0.8, notes=family.notes)]
    if twins:
        twin = [replace(members[0], colour=theme.line(1))]
        draw = partial(portraits.draw_portrait, members=twin, names=plane, prefix="twin")
        panels.append(Panel(draw, 0.8, notes=family.notes))
    elif len(places := orbits.positions(first)) == 2 and _swings(first, places):
        draw = partial(portraits.draw_portrait, members=members, names=places)
        panels.append(Panel(draw, 0.8, notes=family.notes))
    return panels
