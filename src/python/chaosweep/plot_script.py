"""The script `chaosweep-plot`, by which a program that pip installed draws its figures."""

import sys

from chaosweep.figures import command


def main() -> int:
    return command.main(sys.argv[1:])
