"""Arrays from and to Python's own values and other libraries' arrays.

NumPy takes longer to import than all of this package, so each function that needs it imports it.
"""

from __future__ import annotations

import functools
import operator
import sys
from collections import deque
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from polykern import _core, _rounding
from polykern._core import Array, Device, DType
from polykern._standard import API_VERSIONS

__all__ = ["asarray", "from_dlpack"]

# DLPack's device types for ordinary memory, and for that which CUDA or ROCm has pinned.
_HOST_MEMORY = (1, 3, 11)

_NUMBERS = {bool, int, float, complex}
_NESTINGS = (list, tuple, deque)


class Elements:
    """Stands for the vector of an array's elements, as `x.flat` does."""

    base: Array


_HOLDERS = (Array, Elements, *_NESTINGS)


def asarray(
    obj: Any,
    /,
    dtype: DType | str | type | None = None,
    order: str | None = None,
    *,
    device: Device | str | None = None,
    copy: bool | None = None,
) -> Array:
    """Make an array of a number, nested sequences, a buffer, or any library's array.

    An array on a GPU keeps its device and its memory where it can. Host data is copied, unless `copy` is False.
    """
    if order not in (None, "K", "A"):
        return _ordered(asarray(obj, dtype, device=device, copy=copy), order, copy)
    if isinstance(obj, Elements):
        obj = obj.base.reshape(-1)
    if isinstance(obj, _NESTINGS) and copy is not False and (near := _array_in(obj)) is not None:
        return _core.stack([asarray(item, dtype, device=device or near.device) for item in obj])
    if isinstance(obj, Array) and obj._is_value:
        if copy is False:
            raise ValueError(
                "an element or a result without axes is a value, which only a copy makes an array; allow one"
            )
        return _core.astype(obj, dtype or obj.dtype, copy=False, device=device)[...]
    if isinstance(obj, Array):
        array = obj
    elif hasattr(obj, "__dlpack_device__") and obj.__dlpack_device__()[0] not in _HOST_MEMORY:
        array = _borrow(obj)
    elif copy is False:
        array = _share_host(obj, Device(device))
    else:
        return _upload(obj, None if dtype is None else DType(dtype), Device(device))
    is_as_asked = (dtype is None or DType(dtype) is array.dtype) and (device is None or Device(device) is array.device)
    if is_as_asked and not copy:
        return array
    if copy is False:
        raise ValueError(f"the array is {array.dtype} on {array.device}, which only a copy can change; allow one")
    result = _core.astype(array, dtype or array.dtype, device=device)
    if array is not obj:
        # Its owner knows nothing of our queue, and may change it as soon as we return.
        _core.wait(result.device)
    return result


def as_array(obj: Any, near: Array | None = None) -> Array:
    """Leave an array or a value as it is, and take anything else to the device of `near`."""
    return obj if isinstance(obj, Array) else asarray(obj, device=None if near is None else near.device)


def _ordered(x: Array, order: Any, copy: bool | None) -> Array:
    if order not in ("C", "F"):
        raise ValueError(f"`order` is {order!r}; pass 'C', 'F', 'K' or 'A'")
    rows = x if order == "C" else x.T
    if rows.contiguous:
        return x
    if copy is False:
        raise ValueError(f"only a copy can give the array the order {order!r}; allow one")
    return rows.copy() if order == "C" else rows.copy().T


def _array_in(items: Iterable[Any]) -> Array | None:
    """Find one of our arrays in nested sequences, which NumPy would copy to the host."""
    if _NUMBERS.issuperset(kinds := set(map(type, items))) or not any(issubclass(kind, _HOLDERS) for kind in kinds):
        return None
    for item in items:
        if isinstance(item, (Array, Elements)):
            return item if isinstance(item, Array) else item.base
        if isinstance(item, _NESTINGS) and (found := _array_in(item)) is not None:
            return found
    return None


def from_dlpack(x: Any, /, *, device: Device | str | None = None, copy: bool | None = None) -> Array:
    """Make an array over the memory of another library's. Our work on it follows the work that made it."""
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"a {type(x).__name__} has no __dlpack__; copy it with asarray")
    array = x[...] if isinstance(x, Array) else _borrow(x)
    if not copy and (device is None or Device(device) is array.device):
        return array
    if copy is False:
        raise BufferError(f"the array is on {array.device}, which only a copy can change; allow one")
    result = asarray(array, device=device, copy=True)
    _core.wait(result.device)
    return result


def _borrow(x: Any) -> Array:
    device = _core._device_at(x.__dlpack_device__())
    stream = _core._stream(device)
    try:
        capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = x.__dlpack__(stream=stream)
    return _core._borrow(device, capsule)


def _share_host(obj: Any, device: Device) -> Array:
    import numpy as np

    if device.kind != "cpu":
        raise ValueError(f"host data reaches {device} only as a copy; allow one")
    try:
        return _borrow(np.asarray(memoryview(obj) if isinstance(obj, bytes) else obj, copy=False))
    except BufferError as error:
        raise ValueError(f"the memory can't be shared: {error}") from None


def _upload(obj: Any, dtype: DType | None, device: Device) -> Array:
    import numpy as np

    if isinstance(obj, np.ma.MaskedArray if "numpy.ma" in sys.modules else ()):
        raise TypeError("an array has no mask; pass the masked array's filled()")
    obj = memoryview(obj) if isinstance(obj, bytes) else obj
    name = None if dtype is None else dtype.name
    if name == "bfloat16":
        return _core.astype(_core._upload(_rounding.narrowing_singles(obj), "float32", device), name)
    has_python_numbers = isinstance(obj, (int, list, tuple, range)) or getattr(obj, "dtype", None) == "O"
    if name in ("float32", "complex64") and has_python_numbers:
        obj = _rounding.narrowing_doubles(obj, "float64" if name == "float32" else "complex128")
    host = np.asarray(obj, name)
    if not device.has_float64 and dtype is None and isinstance(obj, (float, complex, list, tuple)):
        host = host.astype({"d": "f", "D": "F"}.get(host.dtype.char, host.dtype), copy=False)
    if not host.dtype.isnative:
        host = host.astype(host.dtype.newbyteorder())
    if host.dtype.kind == "O" and host.ndim == 0:
        raise TypeError(f"got an object of type {type(obj).__name__}; pass a number, a sequence of them, or an array")
    return _core._upload(host, _dtype_of(host.dtype), device)


@functools.cache
def _dtype_of(numpy_dtype: Any) -> DType:
    return DType(numpy_dtype.name)


# The extension module calls the rest.


def dtype_name(dtype: Any) -> str:
    """Name a type of NumPy's or Python's."""
    import numpy as np

    if isinstance(dtype, Array):
        raise TypeError("got an array where an element type belongs; pass its `dtype`")
    try:
        return str(np.dtype(dtype).name)
    except (TypeError, SyntaxError):
        return repr(dtype).strip("'")


def convert(dtype: DType, value: Any) -> Any:
    """Call a type, as NumPy's can be called. A number stays on the host, where it costs no launch."""
    import numpy as np

    if isinstance(value, Array):
        return value.astype(dtype)
    if dtype.name == "bfloat16" or not np.isscalar(value):
        return asarray(value, dtype)[()]
    return np.dtype(dtype.name).type(value)


def refuse_in_place(left: Any) -> None:
    """Fail if the caller's statement is such as `left += x`, which NumPy hands to the reflected operator of x."""
    import dis

    import numpy as np

    frame = sys._getframe().f_back
    if frame is None or not isinstance(left, np.ndarray):
        return
    code, argument = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    if code == dis.opmap["BINARY_OP"] and argument in _in_place_operators():
        raise TypeError("a NumPy array can't be updated in place from the device; copy there with numpy.asarray(x)")


@functools.cache
def _in_place_operators() -> set[int | None]:
    import dis

    statements = ";".join(
        f"a {symbol}= b" for symbol in ["+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<<", ">>"]
    )
    return {each.arg for each in dis.get_instructions(compile(statements, "", "exec")) if each.opname == "BINARY_OP"}


def is_dtype(name: str, other: Any) -> Any:
    """Compare a type as NumPy does, with whatever stands for one."""
    import numpy as np

    if isinstance(other, str) and other == name:
        return True
    if not isinstance(other, (str, type, np.dtype)):
        return NotImplemented
    try:
        theirs = np.dtype(other)
    except (TypeError, ValueError, SyntaxError):
        return False
    return theirs.name == name and theirs.isnative


def dtype_hash(name: str) -> int:
    """Hash a type as NumPy's equal one is hashed."""
    import numpy as np

    return hash(name if name == "bfloat16" else np.dtype(name))


def is_device(device: Device, other: Any) -> Any:
    """Compare a device with another, with a selector such as 'cuda:1', or with the name of a backend."""
    if isinstance(other, Device):
        return device is other
    return other.strip().lower() in (str(device), device.backend) if isinstance(other, str) else NotImplemented


def scalar_value(obj: Any) -> Any:
    """Give the Python number of a NumPy scalar, and None for all else."""
    import numpy as np

    is_scalar = isinstance(obj, (np.generic, np.ndarray)) and obj.ndim == 0 and obj.dtype.char in "?bhilqBHILQefdFD"
    return obj.item() if is_scalar else None


def as_index(item: Any, device: Device) -> int | Array:
    """Turn what is no slice, None, Ellipsis or Array into an integer or an array."""
    import numpy as np

    if _array_in([item]) is not None:
        return asarray(item, device=device)
    if isinstance(item, (bool, np.bool_, list, tuple, range)) or (hasattr(item, "__array__") and np.ndim(item) > 0):
        host = np.asarray(item)
        if host.dtype.kind in "biu" or host.size == 0:
            return asarray(host if host.dtype.kind in "biu" else host.astype("int64"), device=device)
    elif hasattr(item, "__index__"):
        return operator.index(item)
    raise IndexError(f"{item!r:.100} is no index; pass integers, slices, None, ..., or arrays of integers or bools")


def _download(x: Array, dtype: str) -> Any:
    import numpy as np

    host = np.empty(x.shape, dtype)
    _core._download(x, host)
    return host


def to_numpy(x: Array, dtype: Any = None, copy: bool | None = None) -> Any:
    """Wait, and copy to the host. NumPy has no bfloat16, which becomes float32."""
    if copy is False:
        raise ValueError("numpy.asarray always copies; on the CPU, numpy.from_dlpack shares the memory")
    if x.dtype.name == "bfloat16":
        x = _core.astype(x, "float32")
    host = _download(x, x.dtype.name)
    return host if dtype is None else host.astype(dtype, copy=False)


def to_list(x: Array) -> Any:
    """Give nested lists of Python numbers."""
    return to_numpy(x).tolist()


def namespace(_: Array, *, api_version: str | None = None) -> ModuleType:
    """Give the package."""
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"the array API's version {api_version!r} is none of {', '.join(API_VERSIONS)}")
    return sys.modules["polykern"]


def _elements(x: Array, **style: Any) -> tuple[str, bool]:
    """Spell the elements, and say whether some are left out. Those don't leave the device."""
    import numpy as np

    options = np.get_printoptions()
    edge = options["edgeitems"]
    is_large = x.size > options["threshold"]
    shown = x
    for axis, length in enumerate(x.shape if is_large else ()):
        if length > 2 * edge + 1:
            before = (slice(None),) * axis
            ends = [shown[(*before, slice(edge + 1))], shown[(*before, slice(length - edge, None))]]
            shown = _core.concat(ends, axis=axis)
    return np.array2string(to_numpy(shown), threshold=0 if is_large else None, **style), is_large


def spell(x: Array) -> str:
    """Spell an array as `print` does NumPy's."""
    return _elements(x)[0] if x.ndim else str(to_numpy(x))


def describe(x: Array) -> str:
    """Spell an array as `repr` does NumPy's, with its device."""
    text, is_large = _elements(x, separator=", ", prefix="Array(")
    shape = f"shape={x.shape}, " if is_large or (x.size == 0 and x.ndim > 1) else ""
    return f"Array({text}, {shape}dtype={x.dtype}, device='{x.device}')"


def format_with(x: Array, specification: str) -> str:
    """Let an array without axes be formatted as its number."""
    return format(x.item(), specification) if x.ndim == 0 else object.__format__(x, specification)


def reduce(x: Array) -> tuple[Any, ...]:
    """Pickle the elements' bits, their type and the device's selector."""
    return restore_value if x._is_value else restore, (
        _download(x, f"V{x.dtype.itemsize}"),
        x.dtype.name,
        str(x.device),
    )


def restore(host: Any, dtype: str, device: str) -> Array:
    """Unpickle."""
    return _core._upload(host, dtype, device)


def restore_value(host: Any, dtype: str, device: str) -> Array:
    """Unpickle an element, or a result without axes."""
    return restore(host, dtype, device)[()]


def duplicate(x: Array, _memo: object = None) -> Array:
    """Serve the copy module."""
    return x.copy()
