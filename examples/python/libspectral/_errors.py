"""What statuses and warnings become."""

import os
import sys
import warnings
from types import FrameType

from ._native import CONSTANTS


class SpectralWarning(UserWarning):
    """Something that the library wants known, though the call went on."""


class ConvergenceError(RuntimeError):
    """A solver did not reach its tolerance."""


class ModelFormatError(ValueError):
    """A saved model is damaged, of another kind, or too new."""


_STATUS = CONSTANTS["err"]
EXCEPTIONS: dict[int, type[Exception]] = {
    _STATUS["argument"]: ValueError,
    _STATUS["data"]: ValueError,
    _STATUS["memory"]: MemoryError,
    _STATUS["limit"]: ValueError,
    _STATUS["convergence"]: ConvergenceError,
    _STATUS["io"]: OSError,
    _STATUS["format"]: ModelFormatError,
}


def warn(message: str, category: type[Warning] = SpectralWarning) -> None:
    """Warns in the name of the nearest line outside this package."""
    package = os.path.dirname(__file__) + os.sep
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
