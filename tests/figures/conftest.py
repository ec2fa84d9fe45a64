"""Fixtures that draw figures and read back what is on them."""

from itertools import zip_longest
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest
import xarray as xr
from matplotlib import pyplot
from matplotlib.text import Text

import chaosweep
from chaosweep.figures.command import main

mpl.use("agg")


class Drawing:
    """A figure, as its reader sees it."""

    def __init__(self, data, **options):
        self.ax = chaosweep.plot(data, **options)
        self.figure = self.ax.figure
        self.axes = self.figure.axes
        self.figure.canvas.draw()

    @property
    def text(self):
        shown = (text.get_text() for text in self.figure.findobj(Text) if text.get_visible())
        return " ".join(" ".join(shown).split())

    def legend(self, index=0):
        """The labels, read along the rows."""
        box = self.axes[index].get_legend()
        columns = {}
        for text in box.get_texts() if box else []:
            label = " ".join(text.get_text().split())
            columns.setdefault(round(text.get_window_extent().x0), []).append(label)
        return [label for row in zip_longest(*columns.values()) for label in row if label]

    def colour_at(self, x, y, index=0):
        """The RGB colour on the page at a point of the data."""
        page = np.asarray(self.figure.canvas.buffer_rgba())
        across, up = self.axes[index].transData.transform((x, y))
        return page[len(page) - 1 - int(up), int(across), :3] / 255

    def lines(self, name):
        return [line for ax in self.axes for line in ax.get_lines() if line.get_gid() == name]


@pytest.fixture
def draw():
    yield Drawing
    pyplot.close("all")


@pytest.fixture
def made_up():
    """Make a result of a model with the states x and x_dot from arrays over the given axes."""

    def make(analyses, axes, variables, job="", status=0):
        shape = [len(values) for values in axes.values()]
        arrays = {"status": np.broadcast_to(status, shape).astype(np.uint8), **variables}
        sweep = "".join(f'"{name}" = []\n' for name in axes)
        return xr.Dataset(
            {
                name: values if isinstance(values, tuple) else (list(axes), values)
                for name, values in arrays.items()
            },
            {name: np.asarray(values, dtype=float) for name, values in axes.items()},
            {
                "format_version": 1,
                "analyses": analyses,
                "states": "x x_dot",
                "angles": "",
                "driven": 1,
                "job": f"{job}\n[sweep]\n{sweep}",
            },
        )

    return make


@pytest.fixture
def command(capsys):
    """Run `chaosweep plot` in this process; gives its status and standard error."""

    def run(*words: str | Path):
        status = main([str(word) for word in words])
        return status, capsys.readouterr().err

    return run
