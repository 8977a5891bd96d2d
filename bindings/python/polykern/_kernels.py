"""Modules from source and from bundles."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

from polykern import _core
from polykern._core import Device, Module
from polykern._host import scalar_value

__all__ = ["compile", "compile_file", "load_bundle"]

FilePath = str | os.PathLike[str]


class CompileOptions(TypedDict, total=False):
    """The keywords of compile and compile_file."""

    defines: Mapping[str, str | float | None] | Iterable[str]
    include_dirs: Iterable[FilePath] | FilePath
    instantiations: Iterable[str]
    headers: Mapping[str, str]
    fast_math: bool
    debug: bool
    device: Device | str | None


def compile(source: str, /, *, name: str = "kernel.cu", **options: Unpack[CompileOptions]) -> Module:
    """Compile CUDA-style C++ for a device, or take it from the cache. Errors call the source `name`.

    `defines` maps names to bools, real numbers, C++ text, or None for a bare -DNAME; or it lists "NAME=VALUE".
    `include_dirs` lists folders, and `headers` maps names to text for #include. `instantiations` lists the template
    kernels to build, such as "tile<float, 16>". `fast_math` approximates float functions, and `debug` adds line tables
    and, on the CPU, checks of pointers.
    """
    if not isinstance(source, str):
        raise TypeError(f"the source is a {type(source).__name__}; pass its text as a str, or call compile_file")
    return _link(((name, source),), **options)


def compile_file(path: FilePath, /, *more_paths: FilePath, **options: Unpack[CompileOptions]) -> Module:
    """Compile each file and link them into one module. The options are those of `compile`."""
    return _link(tuple((_existing(each), None) for each in (path, *more_paths)), **options)


def load_bundle(bundle: FilePath | bytes | bytearray | memoryview, /, *, device: Device | str | None = None) -> Module:
    """Load what `polykern compile` wrote, from its path or its bytes."""
    if isinstance(bundle, (str, os.PathLike)):
        return _core._load_bundle_file(device, _existing(bundle))
    return _core._load_bundle(device, bundle)


def _existing(path: FilePath) -> bytes:
    os.stat(path)
    return os.fsencode(path)


def _listed(items: Any) -> tuple[Any, ...]:
    return (items,) if isinstance(items, (str, os.PathLike)) else tuple(items)


def _integer_text(name: str, number: int) -> str:
    if not -(2**63) <= number < 2**64:
        raise OverflowError(f"the macro {name} is an integer of more than 64 bits; pass a float, or its C++ as a str")
    # A literal has no sign, and the positive half of this one would be unsigned.
    if number == -(2**63):
        return f"({number + 1} - 1)"
    return f"{number}u" if number >= 2**63 else str(number)


def _float_text(number: float, suffix: str) -> str:
    if math.isnan(number):
        return f'__builtin_nan{suffix}("")'
    return f"{'-' * (number < 0)}__builtin_inf{suffix}()" if math.isinf(number) else f"{number!r}{suffix}"


def _value_text(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    number = scalar_value(value) if hasattr(value, "dtype") else value
    if isinstance(number, int):
        return _integer_text(name, int(number))
    if isinstance(number, float):
        return _float_text(float(number), "f" if getattr(value, "itemsize", 8) < 8 else "")
    raise TypeError(f"the macro {name} is a {type(value).__name__}; pass a bool, a real number, or its C++ as a str")


def _define(name: str, value: Any) -> str:
    if not isinstance(name, str) or "=" in name:
        raise TypeError(f"{name!r} is no macro's name; pass a str without '='")
    # Joining takes a str's own text, where formatting would take the name of an enumeration's member.
    return name if value is None else "=".join((name, _value_text(name, value)))


def _defines(defines: Mapping[str, Any] | Iterable[str]) -> tuple[str, ...]:
    texts = tuple(map(_define, defines, defines.values())) if isinstance(defines, Mapping) else _listed(defines)
    for text in texts:
        if isinstance(text, str) and ("\n" in text.rstrip() or "\r" in text.rstrip()):
            raise ValueError(f"the macro {text!r:.100} has several lines, of which C++ would keep one; join them")
    return texts


def _link(sources: tuple[tuple[str | bytes, str | None], ...], **options: Unpack[CompileOptions]) -> Module:
    if unknown := options.keys() - CompileOptions.__optional_keys__:
        raise TypeError(f"{min(unknown)!r} is none of the options {', '.join(CompileOptions.__annotations__)}")
    headers = options.get("headers", {})
    if not all(isinstance(text, str) for text in headers.values()):
        raise TypeError("`headers` maps names to their text; for files, pass `include_dirs`")
    return _core._link(
        options.get("device"),
        sources,
        tuple(headers.items()),
        tuple(map(os.fsencode, _listed(options.get("include_dirs", ())))),
        _defines(options.get("defines", ())),
        _listed(options.get("instantiations", ())),
        bool(options.get("fast_math")),
        bool(options.get("debug")),
    )
