"""Run chaosweep's jobs, open their results as xarray datasets, and draw them."""

from chaosweep.commands import compare, replay, run
from chaosweep.errors import ChaosweepError, ChaosweepWarning, InputError, OutputError, RunError
from chaosweep.figures import plot
from chaosweep.result import open_result as open
from chaosweep.verification import Agreement, Verification, verify

__all__ = [
    "Agreement",
    "ChaosweepError",
    "ChaosweepWarning",
    "InputError",
    "OutputError",
    "RunError",
    "Verification",
    "compare",
    "open",
    "plot",
    "replay",
    "run",
    "verify",
]
