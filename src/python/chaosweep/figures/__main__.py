"""The entry point that `chaosweep plot` executes."""

import sys

from chaosweep.figures.command import main

sys.exit(main(sys.argv[1:]))
