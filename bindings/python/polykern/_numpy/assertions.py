"""NumPy's assertions. They copy the arrays to the host, where NumPy judges them and describes any difference."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from polykern._core import Array

__all__ = [
    "assert_allclose",
    "assert_almost_equal",
    "assert_array_almost_equal",
    "assert_array_equal",
    "assert_array_less",
    "assert_equal",
]


def _on_host(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _on_host(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_on_host, value))
    return np.asarray(value)[()] if isinstance(value, Array) else value


def _assertion(name: str) -> Callable[..., None]:
    # NumPy's testing package is slow to import, so that waits for the first call.
    def check(*args: Any, **keywords: Any) -> None:
        __tracebackhide__ = True
        getattr(np.testing, name)(*_on_host(args), **_on_host(keywords))

    check.__name__ = check.__qualname__ = name
    check.__doc__ = f"Wait, copy the arrays to the host, and call numpy.testing.{name}."
    return check


assert_allclose = _assertion("assert_allclose")
assert_almost_equal = _assertion("assert_almost_equal")
assert_array_almost_equal = _assertion("assert_array_almost_equal")
assert_array_equal = _assertion("assert_array_equal")
assert_array_less = _assertion("assert_array_less")
assert_equal = _assertion("assert_equal")
