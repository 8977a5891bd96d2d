"""Host numbers as narrow floats, rounded once.

The way there leads through a wider float. Where that can't hold a number, taking the neighbour whose last bit is odd
keeps the number off the ties of the narrow type, so the second rounding gives what a single one would.
"""

from __future__ import annotations

import math
import numbers
import operator
from typing import Any

# From here on, doubles lack some integers.
_INEXACT = 2**53


def _odd_double(integer: int) -> float:
    nearest = float(integer)
    if nearest == integer or nearest / math.ulp(nearest) % 2 == 1:
        return nearest
    return math.nextafter(nearest, math.inf if integer > nearest else -math.inf)


def narrowing_doubles(obj: Any, dtype: str) -> Any:
    """Make a NumPy array of float64 or complex128, to be narrowed further."""
    import numpy as np

    wide = np.array(obj, dtype, order="C")
    places = np.flatnonzero(np.abs(wide.real) >= _INEXACT)
    if places.size and not (isinstance(obj, np.ndarray) and obj.dtype.kind == "f"):
        for place, exact in zip(places, np.asarray(obj, object).flat[places], strict=True):
            if isinstance(exact, numbers.Integral):
                wide.flat[place] = _odd_double(operator.index(exact))
    return wide


def narrowing_singles(obj: Any) -> Any:
    """Make a NumPy array of float32, to be narrowed further."""
    import numpy as np

    if isinstance(obj, np.ndarray) and np.can_cast(obj.dtype, "float32"):
        return np.asarray(obj, "float32")
    wide = narrowing_doubles(obj, "float64")
    with np.errstate(over="ignore"):
        single = wide.astype("float32")
    bits, is_inexact = single.view("uint32"), single != wide
    bits -= np.abs(single) > np.abs(wide)
    bits |= is_inexact
    return single
