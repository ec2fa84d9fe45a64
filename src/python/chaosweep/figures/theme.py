"""The colours that depend on the current style: paper, ink and lines, for light and dark pages."""

import colorsys
from collections.abc import Sequence
from contextlib import AbstractContextManager

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, to_hex, to_rgb, to_rgba

from chaosweep.figures.palette import DISTINCT, Reals

# Of the colours that are safe for colour-blind readers, those that make strong lines.
_ON_LIGHT = tuple(DISTINCT[index] for index in (0, 5, 2, 3, 1, 4, 7, 8))
_ON_DARK = tuple(DISTINCT[index] for index in (4, 1, 2, 3, 6, 5, 10, 8))
# A style with fewer colours tells its lines apart by dashes, which have other meanings here.
_FEWEST_STYLED_COLOURS = 4
_PALE = 0.85

GUIDE = "#888888"


def paper() -> str:
    """The colour behind the data. Behind a transparent figure, the text's colour suggests it."""
    colour = np.full(3, 0.0 if _is_light(to_rgb(mpl.rcParams["text.color"])) else 1.0)
    for layer in (mpl.rcParams["figure.facecolor"], mpl.rcParams["axes.facecolor"]):
        colour += to_rgba(layer)[3] * (to_rgb(layer) - colour)
    return _hex(colour)


def is_dark() -> bool:
    return not _is_light(to_rgb(paper()))


def ink(strength: float = 1) -> str:
    """The foreground colour, or a mix of that share of it with the background."""
    full = np.full(3, 14 / 15 if is_dark() else 1 / 15)
    return _hex(strength * full + (1 - strength) * np.array(to_rgb(paper())))


def safe_lines() -> tuple[str, ...]:
    """Colours that, unlike a style's own, are sure to mix to one that differs from each."""
    return _ON_DARK if is_dark() else _ON_LIGHT


def lines() -> tuple[str, ...]:
    """The style's own cycle of colours, if it has one."""
    styled, default = (
        tuple(to_hex(colour) for colour in settings["axes.prop_cycle"].by_key().get("color", ()))
        for settings in (mpl.rcParams, mpl.rcParamsDefault)
    )
    if styled != default and len(styled) >= _FEWEST_STYLED_COLOURS:
        return styled
    return safe_lines()


def line(index: int) -> str:
    colours = lines()
    return colours[index % len(colours)]


def adapted(colour: str) -> str:
    """A colour chosen for a white page, changed to have the same contrast with this page."""
    if not is_dark():
        return colour
    hue, lightness, saturation = colorsys.rgb_to_hls(*to_rgb(colour))
    # A near-white is meant to look like the background, and would turn to a strong brown.
    pale = lightness > _PALE
    return to_hex(colorsys.hls_to_rgb(hue, 1 - 0.9 * lightness, saturation / (1 + 2 * pale)))


def rising(cmap: Colormap) -> Colormap:
    """A colour map, reversed if need be so that its high end contrasts with the background."""
    low, high = (colorsys.rgb_to_yiq(*cmap(end)[:3])[0] for end in (0.0, 1.0))
    return cmap if (high > low) == is_dark() else cmap.reversed()


def overprint(layers: Sequence[Reals], colours: Sequence[str]) -> Reals:
    """The RGB of inks at strengths from 0 to 1. They mix as dyes, or on a dark page as lights."""
    dark = is_dark()

    def passed(colour: str) -> Reals:
        return 1 - np.array(to_rgb(colour)) if dark else np.array(to_rgb(colour))

    left = np.tile(passed(paper()), (*layers[0].shape, 1))
    for layer, colour in zip(layers, colours, strict=True):
        left *= 1 - layer[..., None] * (1 - passed(colour))
    return 1 - left if dark else left


def mixture(colours: Sequence[str]) -> str:
    """The colour where all these inks lie at full strength."""
    return _hex(overprint([np.ones(())] * len(colours), colours))


def matching(ax: Axes) -> AbstractContextManager[None]:
    """Take the paper and the text's colour from axes that were styled by their owner."""
    return mpl.rc_context(
        {
            "axes.facecolor": ax.get_facecolor(),
            "figure.facecolor": ax.figure.get_facecolor(),
            "text.color": ax.title.get_color(),
        }
    )


def _is_light(colour: tuple[float, float, float]) -> bool:
    return colorsys.rgb_to_yiq(*colour)[0] > 0.5


def _hex(colour: Reals) -> str:
    red, green, blue = colour.clip(0, 1)
    return to_hex((red, green, blue))
