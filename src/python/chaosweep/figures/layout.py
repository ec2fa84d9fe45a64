"""Placing panels on a page: strips in a stack, boxes beside them or in a grid."""

from collections.abc import Sequence
from itertools import pairwise

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from chaosweep.figures import caption, decoration, text
from chaosweep.figures.decoration import POINTS_PER_INCH, Entry
from chaosweep.figures.options import COLUMN_WIDTHS, Options
from chaosweep.figures.panels import Panel

# In inches: the narrowest page that holds two panels side by side, and the room for their labels.
_TWO_ABREAST = 4.9
_LABEL_ROOM = 0.55
_EDGE = 0.05
_TALLEST_BOX = 1.1


def compose(
    figure: Figure, data: xr.Dataset, panels: Sequence[Panel], options: Options
) -> list[Axes]:
    """Draw the panels and the caption on an empty figure, and size the figure to suit them."""
    strips = [panel for panel in panels if panel.along is not None]
    boxes = [panel for panel in panels if panel.along is None]
    width = options.width or COLUMN_WIDTHS["double" if boxes and len(panels) > 1 else "onehalf"]
    columns, shares = [strips + boxes], [1.0]
    if width >= _TWO_ABREAST and strips and boxes:
        columns, shares = [strips, boxes], [1.3, 1.0]
    elif width >= _TWO_ABREAST and len(boxes) > 1:
        columns, shares = [boxes[0::2], boxes[1::2]], [1.0, 1.0]

    widths = [width * share / sum(shares) - _LABEL_ROOM for share in shares]
    guess = max(
        sum(panel.aspect * room + _LABEL_ROOM for panel in column)
        for column, room in zip(columns, widths, strict=True)
    )
    figure.set_size_inches(width, options.height or guess + _LABEL_ROOM)
    placed = _place(figure, columns, shares, aligned=not strips)

    shared = [note for note in panels[0].notes if all(note in panel.notes for panel in panels)]
    top = write_caption(figure, data, shared, options)
    # Laid out while empty, so that each panel knows about how many pixels it has.
    _lay_out(figure, top)
    flat = [(panel, ax) for panel, ax in placed if not panel.three_d]
    for panel, ax in flat:
        panel.draw(ax)
    legends = [decoration.take_legend(ax) for _, ax in flat]
    stacked = [(panel, ax) for panel, ax in placed if panel.along]
    for (upper, above), (lower, below) in pairwise(stacked):
        if upper.along == lower.along:
            below.sharex(above)
            above.tick_params(labelbottom=False, which="both")
            above.set_xlabel("")
    figure.align_ylabels([ax for _, ax in stacked])

    # Only now, beside their labels and colour bars, do the axes have the width that text must fit.
    _lay_out(figure, top)
    explained: set[tuple[str, str]] = set()
    for (panel, ax), entries in zip(flat, legends, strict=True):
        decoration.legend(ax, _unexplained(entries, explained) if panel.along else entries)
        decoration.heading(ax, [note for note in panel.notes if note not in shared])
    for panel, ax in placed if options.letters else ():
        decoration.letter(ax, panels.index(panel))
    _lay_out(figure, top)
    if options.height is None:
        # Legends and colour bars take their room from the page, and not from the data.
        axes_of = {id(panel): ax for panel, ax in placed}
        missing = max(sum(_shortfall(p, axes_of[id(p)]) for p in column) for column in columns)
        figure.set_figheight(figure.get_figheight() + missing)
        _lay_out(figure, top)
    labels = [ax.get_ylabel() for _, ax in stacked]
    for _, ax in stacked:
        decoration.fit_label(ax)
    if labels != [ax.get_ylabel() for _, ax in stacked]:
        _lay_out(figure, top)
    figure.set_layout_engine("none")
    finished = {id(panel): _finish(figure, panel, ax) for panel, ax in placed}
    return [finished[id(panel)] for panel in panels]


def _finish(figure: Figure, panel: Panel, ax: Axes) -> Axes:
    """Square a box that its neighbours stretched, and fill a place held for 3-D axes."""
    if panel.three_d:
        # The layout engine misjudges the margins of 3-D axes, so it is shown flat ones.
        box = ax.get_position()
        # The placeholder stays, invisible, to carry the panel's letter.
        ax.set_axis_off()
        margin = _LABEL_ROOM / figure.get_figwidth()
        left, right = max(box.x0 - margin, margin / 2), box.x1 - margin / 2
        ax = figure.add_axes((left, box.y0, right - left, box.height), projection="3d")
        panel.draw(ax)
    elif panel.along is None and ax.bbox.height > _TALLEST_BOX * ax.bbox.width:
        ax.set_box_aspect(_TALLEST_BOX)
    return ax


def _unexplained(entries: Sequence[Entry], explained: set[tuple[str, str]]) -> list[Entry]:
    """Leave out of a strip's legend what the legend of one above it has said."""
    fresh = []
    for handle, label in entries:
        colour = handle.get_color() if isinstance(handle, Line2D) else ""
        if (key := (label, str(colour))) not in explained:
            explained.add(key)
            fresh.append((handle, label))
    return fresh


def write_caption(
    figure: Figure, data: xr.Dataset, notes: Sequence[str], options: Options
) -> float:
    """Write the title and the fixed values at the top; returns their height in inches."""
    room = (figure.get_figwidth() - 2 * _EDGE) * POINTS_PER_INCH
    large, small = decoration.font_size("axes.titlesize"), decoration.font_size("legend.fontsize")
    pieces = caption_pieces(data, notes, options)
    lines = [
        (text.wrap_words(caption.title(data, options), room, large), large),
        (text.wrap(pieces, ", ", room, small), small),
    ]
    used = 0.0
    for words, size in lines:
        if words:
            used += _EDGE
            below_top = figure.transFigure + _shift(figure, -used)
            shown = figure.text(
                0.5, 1, words, size=size, ha="center", va="top", transform=below_top
            )
            used += shown.get_window_extent().height / figure.dpi
    return used + _EDGE / 2 if used else 0


def caption_pieces(data: xr.Dataset, notes: Sequence[str], options: Options) -> list[str]:
    if not options.caption:
        return []
    at = [f"at {notes[0]}" if " = " in notes[0] else notes[0], *notes[1:]] if notes else []
    return [*caption.fixed_values(data), *at]


def leave_room(figure: Figure, top: float) -> ConstrainedLayoutEngine:
    """Lay the figure out below a caption of the given height in inches."""
    engine = ConstrainedLayoutEngine(rect=(0, 0, 1, max(1 - top / figure.get_figheight(), 0.1)))
    figure.set_layout_engine(engine)
    return engine


def _lay_out(figure: Figure, top: float) -> None:
    leave_room(figure, top).execute(figure)


def _shift(figure: Figure, inches: float) -> ScaledTranslation:
    return ScaledTranslation(0, inches, figure.dpi_scale_trans)


def _place(
    figure: Figure, columns: list[list[Panel]], shares: list[float], *, aligned: bool
) -> list[tuple[Panel, Axes]]:
    rows = len(columns[0]) if aligned else 1
    page = figure.add_gridspec(rows, len(columns), width_ratios=shares)
    placed = []
    for index, column in enumerate(columns):
        if aligned:
            cells = [page[row, index] for row in range(len(column))]
        else:
            heights = [panel.aspect for panel in column]
            stack = page[0, index].subgridspec(len(column), 1, height_ratios=heights)
            cells = [stack[row, 0] for row in range(len(column))]
        for panel, cell in zip(column, cells, strict=True):
            placed.append((panel, figure.add_subplot(cell)))
    return placed


def _shortfall(panel: Panel, ax: Axes) -> float:
    """The inches of height that the axes lack for the panel's aspect."""
    box = ax.get_position(original=True).transformed(ax.figure.transFigure)
    return float(panel.aspect * box.width - box.height) / ax.figure.dpi
