"""The methods and attributes of arrays that are rarely called, and simpler here."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import Elements, _download
from polykern._numpy import elementwise, indexing, statistics
from polykern._numpy.forms import is_column_major


def compress(x: Array, condition: Any, axis: int | None = None, out: Array | None = None) -> Array:
    """Keep the slices along an axis at which a vector holds."""
    return indexing.compress(condition, x, axis, out)


def partition(x: Array, kth: Any, axis: int = -1) -> None:
    """Partition in place."""
    x[...] = statistics.partition(x, kth, axis)


def tobytes(x: Array, order: str = "C") -> bytes:
    """Wait, and copy the elements' bytes to the host."""
    return bytes(_download(x.T if is_column_major(order) else x, f"V{x.itemsize}").tobytes())


def __contains__(x: Array, value: Any) -> bool:
    return bool(xp.any(x == value))


def __divmod__(x: Array, other: Any) -> tuple[Array, Array]:
    return elementwise.divmod(x, other)


def __rdivmod__(x: Array, other: Any) -> tuple[Array, Array]:
    return elementwise.divmod(other, x)


def __round__(x: Array, ndigits: int | None = None) -> Any:
    return round(x.item()) if ndigits is None and x.ndim == 0 else x.round(ndigits or 0)


def __trunc__(x: Array) -> int:
    return int(x)


def __floor__(x: Array) -> Any:
    return math.floor(x.item())


def __ceil__(x: Array) -> Any:
    return math.ceil(x.item())


class Flat(Elements):
    """An array's elements by their row-major positions."""

    def __init__(self, base: Array) -> None:
        self.base = base

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Array]:
        return iter(self.base.reshape(-1))

    def __getitem__(self, key: Any) -> Array:
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        indexing.put(self.base, xp.arange(self.base.size, device=self.base.device)[key], value)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.base.reshape(-1).__array__(dtype, copy)


class Flags:
    """An array's layout, by attribute or as in flags["C_CONTIGUOUS"]."""

    __slots__ = ("_x",)

    def __init__(self, x: Array) -> None:
        self._x = x

    c_contiguous = contiguous = property(lambda self: self._x.contiguous)
    f_contiguous = property(lambda self: self._x.T.contiguous)
    writeable = property(lambda self: not self._x.read_only)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable"}.get(name, name.lower()))
