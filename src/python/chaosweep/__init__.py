"""Open chaosweep's results as xarray datasets, and draw them."""

from chaosweep.errors import ChaosweepError, InputError, OutputError
from chaosweep.figures import plot
from chaosweep.result import open_result as open

__all__ = ["ChaosweepError", "InputError", "OutputError", "open", "plot"]
