"""Modules from source and from bundles."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

from polykern import _core
from polykern._core import Device, Module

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

    `defines` maps names to values, or lists "NAME=VALUE". `include_dirs` lists folders, and `headers` maps names to
    text for #include. `instantiations` lists the template kernels to build, such as "tile<float, 16>". `fast_math`
    approximates float functions, and `debug` adds line tables and, on the CPU, checks of pointers.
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


def _define(name: str, value: str | float | None) -> str:
    return name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"


def _link(sources: tuple[tuple[str | bytes, str | None], ...], **options: Unpack[CompileOptions]) -> Module:
    if unknown := options.keys() - CompileOptions.__optional_keys__:
        raise TypeError(f"{min(unknown)!r} is none of the options {', '.join(CompileOptions.__annotations__)}")
    defines, headers = options.get("defines", ()), options.get("headers", {})
    if not all(isinstance(text, str) for text in headers.values()):
        raise TypeError("`headers` maps names to their text; for files, pass `include_dirs`")
    return _core._link(
        options.get("device"),
        sources,
        tuple(headers.items()),
        tuple(map(os.fsencode, _listed(options.get("include_dirs", ())))),
        tuple(map(_define, defines, defines.values())) if isinstance(defines, Mapping) else _listed(defines),
        _listed(options.get("instantiations", ())),
        bool(options.get("fast_math")),
        bool(options.get("debug")),
    )


def fields_of(record: Any) -> dict[str, Any]:
    """Give the fields of a named tuple or a dataclass, for the extension module."""
    import dataclasses

    names = record._fields if hasattr(record, "_fields") else [field.name for field in dataclasses.fields(record)]
    return {name: getattr(record, name) for name in names}
