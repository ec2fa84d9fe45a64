"""What the user can ask of a figure; shared by the command and the Python API."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import matplotlib as mpl
from matplotlib.colors import Colormap

from chaosweep.errors import InputError, unknown

Range = tuple[float, float]

# In inches: the 86 mm and 178 mm of most physics journals, and a width between them.
COLUMN_WIDTHS = {"single": 3.375, "onehalf": 5.0, "double": 7.0}


@dataclass(frozen=True)
class Options:
    """The choices that shape a figure. None leaves a choice to the result."""

    analysis: str | None = None
    variables: Sequence[str] = ()
    # Which of the figure's panels to keep, counted from 1; all if empty.
    panels: Sequence[int] = ()
    at: Mapping[str, float | str] = field(default_factory=dict)
    x: str | None = None
    y: str | None = None
    xlim: Range | None = None
    ylim: Range | None = None
    clim: Range | None = None
    cmap: str | Colormap | None = None
    title: str | None = None
    caption: bool = True
    labels: Mapping[str, str] = field(default_factory=dict)
    letters: bool = False
    width: float | None = None
    height: float | None = None

    def __post_init__(self) -> None:
        for name, limits in (("xlim", self.xlim), ("ylim", self.ylim), ("clim", self.clim)):
            if limits is not None and not -math.inf < limits[0] < limits[1] < math.inf:
                raise InputError(f"{name} must rise, but goes from {limits[0]:g} to {limits[1]:g}")
        if isinstance(self.cmap, str) and self.cmap not in mpl.colormaps:
            raise unknown("colour map", self.cmap, mpl.colormaps)
        if self.x is not None and self.x == self.y:
            raise InputError(f"x and y are both '{self.x}'")

    def after_first(self, *, strip: bool) -> "Options":
        """The options of later panels: `clim` and a range of values apply only to the first.

        The vertical axis holds values on a strip. Otherwise it is swept, and all panels share it.
        """
        if len(self.panels) == 1:
            return self
        return replace(self, clim=None, ylim=None if strip else self.ylim)

    def colour_map(self, default: str | None = None) -> Colormap:
        """The user's colour map, or else the one that the quantity needs, or else the style's."""
        if isinstance(self.cmap, Colormap):
            return self.cmap
        return mpl.colormaps[self.cmap or default or mpl.rcParams["image.cmap"]]
