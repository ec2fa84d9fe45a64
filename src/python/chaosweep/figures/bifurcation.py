"""The panels of [bifurcation]: a diagram, a Poincaré section, or period and winding maps."""

import re
from collections.abc import Sequence
from functools import partial

import xarray as xr

from chaosweep.figures import measures, selection
from chaosweep.figures.caption import slice_values
from chaosweep.figures.diagram import coloured_axis, draw_diagram
from chaosweep.figures.names import position_of, velocity_of
from chaosweep.figures.options import Options
from chaosweep.figures.panels import Frame, Panel
from chaosweep.figures.section import draw_section
from chaosweep.result import job, table, words

# Scattered points are sorted in memory: 160 MB of each state.
_MOST_SORTED_VALUES = 20_000_000


def has_sections(data: xr.Dataset) -> bool:
    return data.sizes.get("sample", 0) > 0


def diagram_axis(data: xr.Dataset, options: Options) -> str | None:
    """The axis of the diagram; None for a sweep of initial conditions alone, or of points."""
    axes = [name for name in selection.sweep_axes(data) if name != "point"]
    if options.x in axes:
        return options.x
    followed = table(data, "bifurcation").get("follow", "none") != "none"
    last = list(table(data, "sweep"))[-1:]
    if followed and last and last[0] in axes:
        return last[0]
    parameters = [name for name in axes if not selection.sets_initial_condition(data, name)]
    return max(parameters, key=lambda name: data.sizes[name], default=None)


def bifurcation_panels(
    data: xr.Dataset, options: Options, variables: Sequence[str] = ()
) -> list[Panel]:
    """The usual panels, of the given variables on the section or of the most informative ones."""
    x = diagram_axis(data, options)
    thinned: tuple[str, ...] = ()
    if has_sections(data) and (varied := _scattered_parameter(data, options)):
        x, variables = varied, variables or [_diagram_variable(data)]
        each = data[variables[0]].size // data.sizes["point"]
        data, thinned = selection.thin_points(data, max(_MOST_SORTED_VALUES // each, 2))
        data = selection.line_up(data, x, variables)
    scattered = "point" in data.dims and not selection.sets_initial_condition(data, "point")
    if not has_sections(data) or (scattered and x is None and not variables):
        names = measures.main_variables(data, "bifurcation")
        if table(data, "bifurcation").get("max_period") == 0:
            names = [name for name in names if name != "period"]
        return [panel for name in names for panel in measures.variable_panels(data, name, options)]

    initial = selection.initial_axes(data)
    if x is None:
        plane = list(variables[:2]) or [f"section_{state}" for state in _section_plane(data)]
        draw = partial(draw_section, data=data, variables=plane, options=options)
        return [Panel(draw, 0.85, notes=slice_values(data))]
    data = selection.middle_slice(data, [x, *initial])
    overlaid = data["status"].size // data.sizes[x] // data.sizes.get("direction", 1)
    notes = slice_values(data) + thinned + (f"{overlaid} starts overlaid",) * (overlaid > 4)
    draw = partial(draw_diagram, data=data, x=x, options=options)
    coloured = "direction" in data.dims or coloured_axis(data, x) is not None
    return [
        Panel(
            partial(draw, variable=variable),
            0.62,
            x,
            notes,
            frame=Frame(x, variable, [data], coloured),
        )
        for variable in variables or [_diagram_variable(data)]
    ]


def _scattered_parameter(data: xr.Dataset, options: Options) -> str | None:
    """The name of [points] along which a diagram can run: the user's, or its only parameter."""
    names = selection.point_names(data) if "point" in data.dims else []
    if options.x in names:
        return options.x
    parameters = [name for name in names if not selection.sets_initial_condition(data, name)]
    return parameters[0] if len(parameters) == 1 and not diagram_axis(data, options) else None


def _surface(data: xr.Dataset) -> tuple[str | None, str | None]:
    """The state that the section holds fixed, and the one whose extrema it takes."""
    states, angles = words(data, "states"), words(data, "angles")
    section = table(data, "section")
    events = (e for e in job(data).get("events", ()) if e.get("name", "") == section.get("event"))
    where = next((event.get("when") for event in events), section.get("where"))
    if where is None:
        free = [name for name in states if name not in angles]
        if data.attrs.get("driven") or not free or "event" in section:
            return None, None
        return velocity_of(free[0]), free[0]
    left = re.fullmatch(r"\s*(\w+(?:\[[\d,]+\])?)\s*('?)\s*=+.*", str(where))
    if left is None:
        return None, None
    name = velocity_of(left[1]) if left[2] else left[1]
    return name, position_of(name) if position_of(name) != name else None


def _diagram_variable(data: xr.Dataset) -> str:
    """A state that varies on the section and, if there is one, does not wrap around."""
    fixed, extremal = _surface(data)
    states, angles = words(data, "states"), words(data, "angles")
    return "section_" + min(states, key=lambda n: (n == fixed, n != extremal, n in angles))


def _section_plane(data: xr.Dataset) -> list[str]:
    """A position and its velocity if both vary; extrema are best seen as a return map."""
    fixed, extremal = _surface(data)
    free = [name for name in words(data, "states") if name != fixed] or words(data, "states")
    for name in free:
        if velocity_of(name) in free:
            return [name, velocity_of(name)]
    return [extremal] if extremal in free and extremal is not None else free[:2]
