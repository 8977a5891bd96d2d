"""Random arrays, by NumPy's names. The numbers are Philox's, and so are not NumPy's for the same seed."""

from __future__ import annotations

import math
import operator
import os
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from polykern import _core
from polykern._core import Array, Device, DType
from polykern._host import as_array
from polykern._numpy.aliases import missing, only_numpys
from polykern._numpy.arguments import axis_of, broadcast_shape, has_axes, inexact, is_number, shape_of
from polykern._standard import finfo

__all__ = [
    "Generator", "RandomState", "choice", "default_rng", "exponential", "lognormal", "normal", "permutation", "rand",
    "randint", "randn", "random", "random_sample", "seed", "shuffle", "standard_exponential", "standard_normal",
    "uniform",
]  # fmt: skip

_Size = int | Sequence[int] | None


class Generator:
    """A stream of random numbers, which depends on the seed and the calls alone. Threads may share one.

    `size` is the shape, and None gives a value without axes. Floats are the device's default unless `dtype` or `out`
    says otherwise.
    """

    _seed: int
    _position: int
    _lock: threading.Lock

    def __init__(self, seed: int | Sequence[int] | None = None) -> None:
        if seed is None:
            seed = int.from_bytes(os.urandom(8))
        seed = operator.index(seed) if hasattr(seed, "__index__") and not getattr(seed, "ndim", 0) else seed
        if not (isinstance(seed, int) and 0 <= seed < 2**64):
            import numpy as np

            sequence = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
            seed = int(sequence.generate_state(1, np.uint64)[0])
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
        if has_axes(low) or has_axes(high):
            raise TypeError("the bounds must be single integers; for arrays of them, round down what `uniform` draws")
        first, end = (0, operator.index(low)) if high is None else (operator.index(low), operator.index(high))
        last = end if endpoint else end - 1
        if first > last:
            raise ValueError(f"there is no integer from {first} up to {end}")
        return _drawn(self._fill(_core._integers, _target(size, dtype, None, device), first, last), size, None)

    def standard_exponential(self, size: _Size = None, dtype: DType | str | type | None = None) -> Array:
        """Draw floats from the exponential distribution of mean 1."""
        return -_core.log1p(-self.random(size, dtype))

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: _Size = None) -> Array:
        """Draw floats from `low` up to `high`."""
        (low, high), size, device = _parameters(size, low, high)
        return _core.add(low, (high - low) * self.random(size, device=device))

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: _Size = None) -> Array:
        """Draw floats of mean `loc` and standard deviation `scale`."""
        (loc, scale), size, device = _parameters(size, loc, scale)
        return _core.add(loc, _checked_scale(scale) * self.standard_normal(size, device=device))

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: _Size = None) -> Array:
        """Draw floats whose logarithms are normal."""
        return _core.exp(self.normal(mean, sigma, size))

    def exponential(self, scale: Any = 1.0, size: _Size = None) -> Array:
        """Draw floats from the exponential distribution of mean `scale`."""
        (scale,), size, device = _parameters(size, scale)
        return _core.multiply(_core.log1p(-self.random(size, device=device)), -_checked_scale(scale))

    def choice(
        self, a: Any, size: _Size = None, replace: bool = True, p: Any = None, axis: int = 0, shuffle: bool = True
    ) -> Array:
        """Draw from the numbers below `a`, or from its slices along `axis`, with the chances `p` if given."""
        x = as_array(a, p if isinstance(p, Array) else None) if has_axes(a) else None
        chances = None if p is None else as_array(p, x)
        if chances is not None:
            tolerance = math.sqrt(finfo(chances).eps) if chances.dtype.kind == "f" else 0
            if not abs(chances.sum().item() - 1) <= tolerance:
                raise ValueError("the chances `p` do not add up to 1; divide them by their sum")
        shape = () if size is None else shape_of(size)
        population = operator.index(a) if x is None else x.shape[axis_of(axis, x.ndim)]
        near = chances if x is None else x
        with self._lock:
            chosen, self._position = _core._choose(
                self._seed,
                self._position,
                population,
                math.prod(shape),
                chances,
                bool(replace),
                None if near is None else near.device,
            )
        positions = chosen.reshape(shape)
        return _drawn(positions, size, None) if x is None else x.take(positions, axis)

    def permutation(self, x: Any, axis: int = 0) -> Array:
        """Give the numbers below `x`, or its slices along `axis`, in a random order."""
        if not has_axes(x):
            return self.choice(x, x, replace=False)
        x = as_array(x)
        return self.choice(x, x.shape[axis_of(axis, x.ndim)], replace=False, axis=axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Put an array's slices along `axis`, or the items of a list, in a random order."""
        if isinstance(x, list):
            x[:] = [x[index] for index in self.permutation(len(x)).tolist()]
        elif isinstance(x, Array) and x.ndim:
            x[...] = self.permutation(x, axis)
        else:
            raise TypeError(f"shuffle works in place, on a polykern.Array with axes or a list; got {type(x).__name__}")

    def _fill(self, draw: Callable[..., int], array: Array, *bounds: int) -> Array:
        with self._lock:
            self._position = draw(self._seed, self._position, array, *bounds)
        return array

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            import numpy as np

            kind = "RandomState" if isinstance(self, RandomState) else "Generator"
            if not name.startswith("_") and hasattr(getattr(np.random, kind), name):
                raise only_numpys(kind, f"numpy.random.{kind}", name)
            return object.__getattribute__(self, name)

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
    if not isinstance(out, Array):
        raise TypeError(f"`out` is an object of type {type(out).__name__}; pass a polykern.Array")
    if (
        (size is not None and (tuple(size) if isinstance(size, Sequence) else (size,)) != out.shape)
        or (dtype is not None and DType(dtype) is not out.dtype)
        or (device is not None and Device(device) is not out.device)
    ):
        raise ValueError(f"`out` is {out.dtype} of shape {out.shape} on {out.device}, against the other arguments")
    return out


def _parameters(size: _Size, *given: Any) -> tuple[list[Any], _Size, Device | None]:
    """Give a distribution's parameters, the shape to draw, and the device if a parameter has one."""
    near = next((each for each in given if isinstance(each, Array)), None)
    # As integers, a width or a negated scale could wrap around.
    values = [each if is_number(each) else inexact(as_array(each, near)) for each in given]
    shape = broadcast_shape(*values)
    if size is not None:
        for each in values if shape else ():
            _core.broadcast_to(each, size)
    return values, (shape or None) if size is None else size, None if near is None else near.device


def _checked_scale(scale: Any) -> Any:
    if scale < 0 if is_number(scale) else (scale < 0).any():
        raise ValueError("the scale is negative; pass 0 or more")
    return scale


def _drawn(array: Array, size: object, out: Array | None) -> Array:
    return array[()] if size is None and out is None else array


def default_rng(seed: int | Sequence[int] | Generator | None = None) -> Generator:
    """Make a generator. With no seed, each gives other numbers."""
    return seed if isinstance(seed, Generator) else Generator(seed)


class RandomState(Generator):
    """A generator with NumPy's older names too."""

    def seed(self, seed: int | Sequence[int] | None = None) -> None:
        """Start the stream that default_rng(seed) gives."""
        state = Generator(seed).__getstate__()
        with self._lock:
            self._seed, self._position = state

    def rand(self, *shape: int) -> Array:
        """Draw floats in [0, 1)."""
        return self.random(shape or None)

    def randn(self, *shape: int) -> Array:
        """Draw floats of mean 0 and variance 1."""
        return self.standard_normal(shape or None)

    def randint(
        self, low: int, high: int | None = None, size: _Size = None, dtype: DType | str | type = "int64"
    ) -> Array:
        """Draw integers from `low` up to `high`, or from 0 up to `low`."""
        return self.integers(low, high, size, dtype)

    random_sample = Generator.random


# The module's own functions draw from one generator.
_shared = RandomState()
seed, rand, randn, randint = _shared.seed, _shared.rand, _shared.randn, _shared.randint
random = random_sample = _shared.random
uniform, normal, lognormal, exponential = _shared.uniform, _shared.normal, _shared.lognormal, _shared.exponential
standard_normal, standard_exponential = _shared.standard_normal, _shared.standard_exponential
choice, permutation, shuffle = _shared.choice, _shared.permutation, _shared.shuffle

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return missing(__name__, name)
