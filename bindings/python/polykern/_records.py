"""Takes the objects that stand for structs apart, so that the extension module can match each field by its name."""

from __future__ import annotations

import array
import ctypes
import dataclasses
import sys
from collections.abc import Mapping, Sequence
from typing import Any

_POINTERS = (ctypes._Pointer, ctypes.c_void_p, ctypes.c_char_p)


def parts_of(obj: Any, wants_array: bool, name: str) -> tuple[Any, bool] | None:
    """Give a dict, a tuple or bytes, and whether they come from a record, whose fields have types of their own."""
    if isinstance(obj, (ctypes.Structure, ctypes.Union)):
        return _from_ctypes(obj, name), True
    if getattr(getattr(obj, "dtype", None), "names", None) is not None:
        return _from_numpy(obj if wants_array else _only_record(obj, name)), True
    if dataclasses.is_dataclass(obj) and not isinstance(obj, type):
        return {field.name: getattr(obj, field.name) for field in dataclasses.fields(obj)}, False
    if isinstance(obj, tuple) and hasattr(obj, "_fields") and not wants_array:
        return dict(zip(obj._fields, obj, strict=True)), False
    if isinstance(obj, Mapping):
        return dict(obj), False
    if _is_untyped(obj):
        return memoryview(obj).tobytes(), False
    if isinstance(obj, ctypes.Array):
        return _from_ctypes(obj, name), False
    is_sequence = isinstance(obj, (Sequence, array.array)) or getattr(obj, "ndim", 0) > 0
    return (tuple(obj), False) if is_sequence and not isinstance(obj, str) else None


def address_bytes(field: Any, words: int, name: str) -> bytes:
    """Give a pointer, or a slice's address and length, from the integers that a record holds for it."""
    given = field.values() if isinstance(field, dict) else field if isinstance(field, tuple) else (field,)
    names = list(field) if isinstance(field, dict) else ["data", "size"]
    if len(given) != words or names != ["data", "size"] or not all(type(each) is int and each >= 0 for each in given):
        wanted = "an address" if words == 1 else "an address and a length, in a pair or as `data` and `size`"
        raise TypeError(f"{name} got {field!r:.100} from a record; give it {wanted}, or pass a dict with the array")
    return b"".join(each.to_bytes(8, sys.byteorder) for each in given)


def _is_untyped(obj: Any) -> bool:
    if isinstance(obj, ctypes.Array):
        return obj._type_ in (ctypes.c_char, ctypes.c_ubyte)
    if isinstance(obj, (memoryview, bytearray)):
        return memoryview(obj).format in ("B", "c")
    return getattr(getattr(obj, "dtype", None), "kind", None) == "V"


def _only_record(obj: Any, name: str) -> Any:
    if obj.size != 1:
        raise TypeError(f"{name} got {obj.size} records; pass one")
    return obj.flat[0]


def _characters(data: bytes) -> tuple[int, ...]:
    return tuple(memoryview(data).cast("b"))


def _from_numpy(obj: Any) -> Any:
    if obj.ndim > 0:
        return tuple(_from_numpy(obj[index, ...]) for index in range(len(obj)))
    names = obj.dtype.names
    if names is None:
        return _characters(obj.tobytes()) if obj.dtype.kind == "S" else obj.item()
    whole = obj.reshape(1)
    fields = {name: _from_numpy(whole[name][0, ...]) for name in names}
    # These are the names that NumPy gives to fields that have none.
    return tuple(fields.values()) if names == tuple(f"f{index}" for index in range(len(names))) else fields


def _from_ctypes(obj: Any, name: str) -> Any:
    def part(kind: Any, offset: int) -> Any:
        return _from_ctypes(kind.from_buffer_copy(obj, offset), name)

    if isinstance(obj, ctypes.Union):
        raise TypeError(f"{name} got a ctypes.Union, which does not say what it holds; pass a dict with that field")
    if isinstance(obj, ctypes.Structure):
        fields = [field for base in reversed(type(obj).__mro__) for field in vars(base).get("_fields_", ())]
        return {
            field: getattr(obj, field) if bits else part(kind, getattr(type(obj), field).offset)
            for field, kind, *bits in fields
        }
    if isinstance(obj, ctypes.Array):
        return tuple(part(obj._type_, index * ctypes.sizeof(obj._type_)) for index in range(len(obj)))
    if isinstance(obj, _POINTERS):
        return int.from_bytes(obj, sys.byteorder)
    return _characters(obj.value)[0] if isinstance(obj, ctypes.c_char) else obj.value
