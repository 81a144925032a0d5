"""Starts the spectral command. It stands apart from libspectral so that NumPy is not loaded."""

import os
import sys


def main() -> None:
    packages = os.path.dirname(os.path.dirname(__file__))
    program = os.path.join(packages, "libspectral", "spectral")
    if not os.path.exists(program):
        sys.exit("spectral: this build lacks the command, which needs libcsv and ISA-L")
    os.execv(program, ["spectral", *sys.argv[1:]])
