"""Roles for results that were written before variables had them. This table never grows."""

import xarray as xr

from chaosweep.result import table, words


def with_roles(result: xr.Dataset) -> xr.Dataset:
    """A shallow copy of the result, in which such variables have the attributes of today's."""
    data = result.copy()
    for analysis in words(data, "analyses"):
        for name, attributes in _attributes(data).get(analysis, {}).items():
            if name in data.data_vars and "role" not in data[name].attrs:
                data.variables[name].attrs.update(attributes, analysis=analysis)
    return data


def _attributes(data: xr.Dataset) -> dict[str, dict[str, dict[str, object]]]:
    when = table(data, "escape").get("when", [])
    conditions = [when] if isinstance(when, str) else when
    states = words(data, "states")
    measured = str(table(data, "oscillation").get("of", states[0] if states else ""))

    def oscillation(title: str, suffixes: str) -> dict[str, object]:
        return {"role": "linear", "title": title, "theory_suffixes": suffixes}

    return {
        "bifurcation": {
            "period": {"role": "period", "title": "period"},
            **{
                f"winding_{state}": {"role": "signed_rate", "title": "winding", "of": state}
                for state in states
            },
        },
        "basins": {
            "basin": {"role": "label", "title": "basin", "shaded_by": "capture_time"},
            "capture_time": {"role": "time", "secondary": 1},
        },
        "divergence": {"divergence_time": {"role": "time"}},
        "escape": {
            "escape_time": {"role": "time"},
            "exit": {
                "role": "label",
                "title": "exit",
                "categories": "\n".join(text.replace("\n", " ") for text in conditions),
                "shaded_by": "escape_time",
                "secondary": 1,
            },
        },
        "lyapunov": {
            "lyapunov": {"role": "signed_rate"},
            "lyapunov_error": {"role": "error", "error_of": "lyapunov"},
        },
        "oscillation": {
            "amplitude": oscillation("amplitude", "amplitude") | {"of": measured},
            "cycle_time": oscillation("cycle time", "period cycle_time"),
            "phase_lag": oscillation("phase lag", "phase_lag"),
        },
    }
