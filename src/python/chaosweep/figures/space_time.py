"""An indexed state against time, as an image."""

import math

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from chaosweep.figures import decoration, elements, names, text, traces
from chaosweep.figures.maps import show_image
from chaosweep.figures.options import Options
from chaosweep.figures.portraits import wrapped
from chaosweep.figures.ticks import use_multiples_of_pi
from chaosweep.result import words


def draw_space_time(
    ax: Axes, data: xr.Dataset, name: str, options: Options
) -> list[decoration.Entry]:
    array = elements.whole(data, f"trajectory_{name}").sortby("time").transpose(..., "time")
    values, times = array.values, array["time"].values
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    rotates = high - low > 2 * math.pi and any(
        names.split(angle)[0] == name for angle in words(data, "angles")
    )
    default = None
    if rotates:
        values, low, high, default = wrapped(values), -math.pi, math.pi, "twilight"
    elif low < 0 < high:
        low, high, default = min(low, -high), max(-low, high), "RdBu_r"
    scale = ScalarMappable(Normalize(*(options.clim or (low, high))), options.colour_map(default))
    half = (times[-1] - times[0]) / (2 * len(times) - 2) if len(times) > 1 else 0.5
    colours = np.asarray(scale.cmap(scale.norm(values)))
    show_image(ax, colours, (times[0] - half, times[-1] + half), (-0.5, len(values) - 0.5))
    bar = decoration.colour_bar(ax, scale, text.axis_label(data, name))
    if rotates:
        use_multiples_of_pi(bar.ax.yaxis)
    decoration.label_axis(ax, "y", text.symbol(data, str(array.dims[0])))
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    traces.label_time(ax, data)
    return []
