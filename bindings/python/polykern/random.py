"""Random arrays, by NumPy's names. The numbers are Philox's, and so are not NumPy's for the same seed."""

from __future__ import annotations

import operator
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

from polykern import _core
from polykern._core import Array, Device, DType

__all__ = ["Generator", "default_rng"]


class Generator:
    """A stream of random numbers, which depends on the seed and the calls alone. Threads may share one.

    `size` is the shape, and None gives a value without axes. Floats are the device's default unless `dtype` or `out`
    says otherwise.
    """

    def __init__(self, seed: int | Sequence[int] | None = None) -> None:
        if seed is None:
            seed = int.from_bytes(os.urandom(8))
        seed = operator.index(seed) if hasattr(seed, "__index__") and not getattr(seed, "ndim", 0) else seed
        if not (isinstance(seed, int) and 0 <= seed < 2**64):
            import numpy as np

            seed = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        self.__setstate__((seed, 0))

    def random(
        self,
        size: int | Sequence[int] | None = None,
        dtype: DType | str | type | None = None,
        out: Array | None = None,
        *,
        device: Device | str | None = None,
    ) -> Array:
        """Draw floats in [0, 1)."""
        return _drawn(self._fill(_core._uniform, _target(size, dtype, out, device)), size, out)

    def standard_normal(
        self,
        size: int | Sequence[int] | None = None,
        dtype: DType | str | type | None = None,
        out: Array | None = None,
        *,
        device: Device | str | None = None,
    ) -> Array:
        """Draw floats of mean 0 and variance 1."""
        return _drawn(self._fill(_core._normal, _target(size, dtype, out, device)), size, out)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: int | Sequence[int] | None = None,
        dtype: DType | str | type = "int64",
        endpoint: bool = False,
        *,
        device: Device | str | None = None,
    ) -> Array:
        """Draw integers from `low` up to `high`, or from 0 up to `low`. Only with `endpoint` is the end included."""
        first, end = (0, operator.index(low)) if high is None else (operator.index(low), operator.index(high))
        last = end if endpoint else end - 1
        if first > last:
            raise ValueError(f"there is no integer from {first} up to {end}")
        return _drawn(self._fill(_core._integers, _target(size, dtype, None, device), first, last), size, None)

    def _fill(self, draw: Callable[..., int], array: Array, *bounds: int) -> Array:
        with self._lock:
            self._position: int = draw(self._seed, self._position, array, *bounds)
        return array

    def __getstate__(self) -> tuple[int, int]:
        return self._seed, self._position

    def __setstate__(self, state: tuple[int, int]) -> None:
        self._seed, self._position = state
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"<Generator of seed {self._seed} at position {self._position}>"


def _target(size: Any, dtype: DType | str | type | None, out: Array | None, device: Device | str | None) -> Array:
    if out is None:
        return _core.empty(() if size is None else size, dtype=dtype, device=device)
    if (
        (size is not None and (tuple(size) if isinstance(size, Sequence) else (size,)) != out.shape)
        or (dtype is not None and DType(dtype) is not out.dtype)
        or (device is not None and Device(device) is not out.device)
    ):
        raise ValueError(f"`out` is {out.dtype} of shape {out.shape} on {out.device}, against the other arguments")
    return out


def _drawn(array: Array, size: object, out: Array | None) -> Array:
    return array[()] if size is None and out is None else array


def default_rng(seed: int | Sequence[int] | Generator | None = None) -> Generator:
    """Make a generator. With no seed, each gives other numbers."""
    return seed if isinstance(seed, Generator) else Generator(seed)
