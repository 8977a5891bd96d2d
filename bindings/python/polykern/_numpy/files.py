"""Arrays in NumPy's files. Saving waits, and copies to the host."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Self

from polykern._core import Array
from polykern._host import asarray

__all__ = ["load", "loadtxt", "save", "savetxt", "savez", "savez_compressed"]


def _numpy() -> Any:
    import numpy as np

    return np


def save(file: Any, arr: Any, allow_pickle: bool = False) -> None:
    """Write a .npy file. The format has no bfloat16, which is saved as float32."""
    _numpy().save(file, arr, allow_pickle=allow_pickle)


def savez(file: Any, *args: Any, **arrays: Any) -> None:
    """Write a .npz file of several arrays."""
    _numpy().savez(file, *args, **arrays)


def savez_compressed(file: Any, *args: Any, **arrays: Any) -> None:
    """Write a compressed .npz file."""
    _numpy().savez_compressed(file, *args, **arrays)


def savetxt(fname: Any, X: Any, *args: Any, **keywords: Any) -> None:
    """Write a vector or a matrix as text, with NumPy's options."""
    _numpy().savetxt(fname, X, *args, **keywords)


def loadtxt(fname: Any, *args: Any, device: Any = None, **keywords: Any) -> Array:
    """Read a vector or a matrix from text, with NumPy's options."""
    if keywords.get("dtype") is not None:
        keywords["dtype"] = getattr(keywords["dtype"], "name", keywords["dtype"])
    return asarray(_numpy().loadtxt(fname, *args, **keywords), device=device)


class Archive(Mapping[str, Array]):
    """The arrays of a .npz file, each of which is read when it is asked for."""

    def __init__(self, archive: Any, device: Any) -> None:
        self._archive, self._device = archive, device
        self.files: list[str] = archive.files
        self.close = archive.close

    def __getitem__(self, name: str) -> Array:
        return asarray(self._archive[name], device=self._device)

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def load(file: Any, mmap_mode: Any = None, allow_pickle: bool = False, *, device: Any = None) -> Any:
    """Read a .npy file as an array, or a .npz file as a mapping of arrays."""
    if mmap_mode not in (None, "r", "c"):
        raise ValueError(f"`mmap_mode` is {mmap_mode!r}, but writes to an array never reach its file; pass 'r' or None")
    loaded = _numpy().load(file, mmap_mode, allow_pickle)
    return Archive(loaded, device) if hasattr(loaded, "files") else asarray(loaded, device=device)
