"""The parts of the array API standard that describe things: element types, capabilities, and tuples of results."""

from __future__ import annotations

import math
from typing import NamedTuple

from polykern import _core
from polykern._core import Array, Device, DType

__all__ = [
    "broadcast_shapes",
    "can_cast",
    "finfo",
    "iinfo",
    "isdtype",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
__array_api_version__ = API_VERSIONS[-1]

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


class FloatInfo(NamedTuple):
    """What finfo gives."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    @property
    def tiny(self) -> float:
        """NumPy's name for `smallest_normal`."""
        return self.smallest_normal

    @property
    def smallest_subnormal(self) -> float:
        """The least number above 0."""
        return self.smallest_normal * self.eps

    @property
    def epsneg(self) -> float:
        """The gap below 1."""
        return self.eps / 2

    @property
    def minexp(self) -> int:
        """The exponent of `smallest_normal`."""
        return math.frexp(self.smallest_normal)[1] - 1

    @property
    def maxexp(self) -> int:
        """The least exponent that overflows."""
        return math.frexp(self.max)[1]

    @property
    def nmant(self) -> int:
        """The bits of the significand, without its leading one."""
        return round(-math.log2(self.eps))

    @property
    def precision(self) -> int:
        """The decimal digits that the type holds."""
        return int(-math.log10(self.eps))

    @property
    def resolution(self) -> float:
        """The last of those digits."""
        return 10.0**-self.precision


class IntegerInfo(NamedTuple):
    """What iinfo gives."""

    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(subject: DType | Array) -> DType:
    return subject.dtype if isinstance(subject, Array) else DType(subject)


def finfo(type: DType | Array, /) -> FloatInfo:
    """Give the limits of a float type, or of a complex type's parts."""
    real = _dtype_of(type)._real
    if real.kind != "f":
        raise ValueError(f"{real} is no float type; see iinfo")
    return FloatInfo(8 * real.itemsize, real._epsilon, real._float_max, -real._float_max, real._smallest_normal, real)


def iinfo(type: DType | Array, /) -> IntegerInfo:
    """Give the limits of an integer type."""
    dtype = _dtype_of(type)
    if dtype.kind not in "iu":
        raise ValueError(f"{dtype} is no integer type; see finfo")
    return IntegerInfo(8 * dtype.itemsize, dtype._max, dtype._min, dtype)


def can_cast(from_: DType | Array, to: DType, casting: str = "safe") -> bool:
    """Say whether promotion turns the first type into the second, or whether another of NumPy's rules allows it."""
    source, target = _dtype_of(from_), DType(to)
    match casting:
        case "no" | "equiv":
            return source is target
        case "safe":
            return _core.result_type(source, target) is target
        case "same_kind":
            return "buifc".index(source.kind) <= "buifc".index(target.kind)
        case "unsafe":
            return True
    raise ValueError(f"`casting` is {casting!r}; pass one of 'no', 'equiv', 'safe', 'same_kind', 'unsafe'")


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
    """Say whether `dtype` is that type, or of a kind such as 'integral', or any of several."""
    if isinstance(kind, tuple):
        return True in [isdtype(dtype, each) for each in kind]
    if not isinstance(kind, str):
        return DType(dtype) is DType(kind)
    if kind not in _KINDS:
        raise ValueError(f"the kind {kind!r} is none of {list(_KINDS)}")
    return DType(dtype).kind in _KINDS[kind]


def broadcast_shapes(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    """Give the shape that arrays of these shapes are broadcast to."""
    import numpy as np

    return np.broadcast_shapes(*shapes)


class UniqueAll(NamedTuple):
    """What unique_all gives."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    """What unique_counts gives."""

    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    """What unique_inverse gives."""

    values: Array
    inverse_indices: Array


def _unique(x: Array, **wanted: bool) -> tuple[Array, ...]:
    # That module imports this one.
    from polykern._host import as_array

    return _core._unique(as_array(x), **wanted)


def unique_all(x: Array, /) -> UniqueAll:
    """Give the distinct elements, where each first occurs, each element's place among them, and their counts."""
    return UniqueAll(*_unique(x, indices=True, inverse=True, counts=True))


def unique_counts(x: Array, /) -> UniqueCounts:
    """Give the distinct elements, and how often each occurs."""
    return UniqueCounts(*_unique(x, counts=True))


def unique_inverse(x: Array, /) -> UniqueInverse:
    """Give the distinct elements, and each element's place among them."""
    return UniqueInverse(*_unique(x, inverse=True))


def unique_values(x: Array, /) -> Array:
    """Give the distinct elements, ascending. Each NaN is one."""
    return _unique(x)[0]


class __array_namespace_info__:
    """What the package and its devices can do."""

    def capabilities(self) -> dict[str, bool | int]:
        """Give those that the standard leaves open."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": _core._MAX_RANK}

    def default_device(self) -> Device:
        """Give the current device."""
        return Device()

    def default_dtypes(self, *, device: Device | str | None = None) -> dict[str, DType]:
        """Give the types that numbers become on the device."""
        real, complex_ = ("float64", "complex128") if Device(device).has_float64 else ("float32", "complex64")
        names = {"real floating": real, "complex floating": complex_, "integral": "int64", "indexing": "int64"}
        return {kind: DType(name) for kind, name in names.items()}

    def devices(self) -> tuple[Device, ...]:
        """Open every usable device."""
        return _core.devices()

    def dtypes(
        self, *, device: Device | str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """Give those of the standard's types that the device has, which leaves out the 16-bit floats."""
        names = [
            "bool",
            *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
            "float32",
            "complex64",
        ]
        names += ["float64", "complex128"] if Device(device).has_float64 else []
        return {name: DType(name) for name in names if kind is None or isdtype(DType(name), kind)}
