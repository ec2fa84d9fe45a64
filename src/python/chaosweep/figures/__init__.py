"""Figures and animations of results."""

from chaosweep.figures.api import plot

__all__ = ["plot"]
