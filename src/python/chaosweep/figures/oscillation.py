"""The panels of [oscillation]: amplitude, cycle time and phase lag, each over its theory."""

from dataclasses import replace

import xarray as xr

from chaosweep.figures import selection, text
from chaosweep.figures.fields import Field, real_field
from chaosweep.figures.options import Options
from chaosweep.figures.panels import Panel, field_panels, readout_panel
from chaosweep.result import table, words

# A closed form belongs to the measurement with whose ending its name ends.
THEORY_ENDINGS = {
    "amplitude": ("_amplitude",),
    "cycle_time": ("_period", "_cycle_time"),
    "phase_lag": ("_phase_lag",),
}


def oscillation_field(data: xr.Dataset, variable: str) -> Field:
    theories = sorted(
        (
            str(name)
            for name in data.data_vars
            if str(name).startswith("theory_") and str(name).endswith(THEORY_ENDINGS[variable])
        ),
        key=lambda name: "approximation" in data[name].attrs,
    )
    label = variable.replace("_", " ")
    if variable == "amplitude":
        of = table(data, "oscillation").get("of", words(data, "states")[0])
        label += f" of {text.symbol(data, str(of))}"
    return replace(real_field(data, variable, label), theories=tuple(theories))


def oscillation_panels(data: xr.Dataset, options: Options) -> list[Panel]:
    fields = [oscillation_field(data, name) for name in THEORY_ENDINGS if name in data]
    if not selection.sweep_axes(data):
        return [readout_panel(data, fields)]
    # What the model has a closed form for is what its user came to see.
    fields.sort(key=lambda field: not field.theories)
    panels = field_panels(data, fields[0], options)
    rest = options.after_first(strip=bool(panels[0].along))
    for field in fields[1:]:
        for panel in field_panels(data, field, rest):
            lower = 0.36 if field.theories else 0.24
            panels.append(replace(panel, aspect=lower) if panel.along else panel)
    return panels
