#!/usr/bin/env python
"""The command `chaosweep` of a binary wheel. It becomes the program that lies in the package."""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

# Importing the package would take far longer than finding it.
package = find_spec("chaosweep")
if package is None or package.origin is None:
    sys.exit(f"chaosweep: error: {sys.executable} does not find the package; install it again")
os.environ.setdefault("CHAOSWEEP_PYTHON", sys.executable)
# Python ignores this signal, and the program would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
os.execv(Path(package.origin).with_name("bin") / "chaosweep", sys.argv)
