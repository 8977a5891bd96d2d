"""NumPy's other names for the standard's functions and types, and its questions about arrays and types."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from polykern import _core as xp
from polykern._core import Array, DType
from polykern._host import as_array, asarray
from polykern._numpy.arguments import is_number

__all__ = [
    "absolute", "amax", "amin", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "around",
    "asanyarray", "bitwise_not", "bool_", "byte", "cdouble", "concatenate", "conjugate", "csingle", "double", "dtype",
    "euler_gamma", "fix", "half", "int_", "intc", "intp", "invert", "iscomplexobj", "isrealobj", "isscalar",
    "issubdtype", "left_shift", "longlong", "may_share_memory", "mod", "ndarray", "ndim", "power", "promote_types",
    "right_shift", "shape", "short", "single", "size", "true_divide", "ubyte", "uint", "uintc", "uintp", "ulonglong",
    "ushort",
]  # fmt: skip

absolute, amax, amin, around, fix = xp.abs, xp.max, xp.min, xp.round, xp.trunc
arccos, arcsin, arctan, arctan2 = xp.acos, xp.asin, xp.atan, xp.atan2
arccosh, arcsinh, arctanh = xp.acosh, xp.asinh, xp.atanh
invert = bitwise_not = xp.bitwise_invert
left_shift, right_shift = xp.bitwise_left_shift, xp.bitwise_right_shift
conjugate, mod, power, true_divide = xp.conj, xp.remainder, xp.pow, xp.divide
concatenate, asanyarray = xp.concat, asarray
ndarray = Array
dtype = DType
euler_gamma = 0.5772156649015329

bool_ = DType("bool")
byte, short, intc = DType("int8"), DType("int16"), DType("int32")
ubyte, ushort, uintc = DType("uint8"), DType("uint16"), DType("uint32")
int_ = intp = longlong = DType("int64")
uint = uintp = ulonglong = DType("uint64")
half, single, double = DType("float16"), DType("float32"), DType("float64")
csingle, cdouble = DType("complex64"), DType("complex128")

# The names that do their work on the host in any case, so that NumPy's own serve.
_OF_THE_HOST = (
    *("generic", "number", "integer", "signedinteger", "unsignedinteger", "inexact", "floating", "complexfloating"),
    *("s_", "index_exp", "ndindex", "errstate", "seterr", "geterr", "True_", "False_", "iterable"),
    *("printoptions", "set_printoptions", "get_printoptions"),
)


def only_numpys(owner: str, namesake: str, name: str) -> AttributeError:
    """Say how to do without one of NumPy's names."""
    return AttributeError(
        f"{owner} has no `{name}`; use {namesake}.{name} on the host, "
        "with numpy.asarray and polykern.asarray to copy there and back"
    )


class _OnlyNumpys:
    """An attribute that arrays lack. A `__getattr__` would slow down the lookup of all others."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, *_: object) -> None:
        raise only_numpys("an array", "numpy.ndarray", self._name)


for _name in ("base", "byteswap", "ctypes", "data", "dump", "dumps", "resize", "setflags", "tofile"):
    setattr(Array, _name, _OnlyNumpys(_name))


def missing(module: str, name: str) -> Any:
    """Give what NumPy's namesake of one of our modules lends it, or say how to do without."""
    if not name.startswith("_"):
        import numpy as np

        namesake = module.replace("polykern", "numpy")
        if module == "polykern" and name in _OF_THE_HOST:
            return getattr(np, name)
        if name in dir(importlib.import_module(namesake)):
            raise only_numpys(module, namesake, name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}", name=name, obj=sys.modules[module])


def shape(a: Any) -> tuple[int, ...]:
    """Give the lengths of the axes."""
    return () if is_number(a) else tuple((a if hasattr(a, "shape") else as_array(a)).shape)


def ndim(a: Any) -> int:
    """Count the axes."""
    return len(shape(a))


def size(a: Any, axis: int | None = None) -> int:
    """Count all elements, or those along an axis."""
    return as_array(a).size if axis is None else shape(a)[axis]


def isscalar(element: Any) -> bool:
    """Say whether it is a number or a value, and no array."""
    import numpy as np

    return element._is_value if isinstance(element, Array) else np.isscalar(element)


def iscomplexobj(x: Any) -> bool:
    """Say whether its type is complex."""
    return as_array(x).dtype.kind == "c"


def isrealobj(x: Any) -> bool:
    """Say whether its type is not complex."""
    return not iscomplexobj(x)


def issubdtype(arg1: Any, arg2: Any) -> bool:
    """Say whether a type is another, or of a family such as `integer`."""
    import numpy as np

    def numpy_type(given: Any, stand_in: Any) -> Any:
        return given if not isinstance(given, DType) else stand_in if given.name == "bfloat16" else given.name

    return bool(arg1 is arg2 or np.issubdtype(numpy_type(arg1, np.floating), numpy_type(arg2, np.void)))


def promote_types(type1: Any, type2: Any, /) -> DType:
    """Give the smallest type that holds both."""
    return xp.result_type(DType(type1), DType(type2))


def may_share_memory(a: Any, b: Any, /) -> bool:
    """Say whether the ranges of bytes that two arrays span have any in common."""
    return isinstance(a, Array) and isinstance(b, Array) and xp._may_overlap(a, b)
