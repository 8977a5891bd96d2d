"""Nested tuples, lists, dicts and dataclasses, as the flat lists that the kit for testing takes."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from polykern._core import Array, Device
from polykern._host import asarray


class Marked:
    """An argument, or a part of one, with flags for all that it holds."""

    def __init__(self, tree: Any, flags: int) -> None:
        self.tree, self.flags = tree, flags


class Leaf(NamedTuple):
    """A thing in a tree, in the form that the extension module takes."""

    name: str
    value: Any
    flags: int


def is_array(value: Any) -> bool:
    """Say whether it is an array, of this library or another."""
    return isinstance(value, (Array, np.ndarray)) or (hasattr(value, "__dlpack__") and not is_number(value))


def is_number(value: Any) -> bool:
    """Say whether it is a number of Python's or NumPy's."""
    return isinstance(value, (int, float, complex, np.number, np.bool_))


def is_value(value: Any) -> bool:
    """Say whether the kit sees it. All else, such as a string or a kernel, is passed along as it is."""
    return is_number(value) or is_array(value)


def _children(tree: Any) -> dict[Any, Any] | None:
    if isinstance(tree, dict):
        return tree
    if isinstance(tree, (tuple, list)):
        return dict(enumerate(tree))
    if dataclasses.is_dataclass(tree) and not isinstance(tree, type):
        return {field.name: getattr(tree, field.name) for field in dataclasses.fields(tree)}
    return None


def _path(name: str, tree: Any, key: Any) -> str:
    return f"{name}[{key!r}]" if isinstance(tree, (dict, tuple, list)) else f"{name}.{key}"


def leaves(tree: Any, name: str, flags: int = 0) -> Iterator[Leaf]:
    """Give its arrays and numbers, in order."""
    if isinstance(tree, Marked):
        yield from leaves(tree.tree, name, flags | tree.flags)
    elif (children := _children(tree)) is not None:
        for key, child in children.items():
            yield from leaves(child, _path(name, tree, key), flags)
    elif is_value(tree):
        yield Leaf(name, tree, flags)


def replace(tree: Any, change: Callable[[Any], Any]) -> Any:
    """Make a tree like it, without marks, in which `change` has replaced each array and number."""
    if isinstance(tree, Marked):
        return replace(tree.tree, change)
    if (children := _children(tree)) is None:
        return change(tree) if is_value(tree) else tree
    new = {key: replace(child, change) for key, child in children.items()}
    if isinstance(tree, tuple):
        return getattr(tree, "_make", tuple)(new.values())
    result = copy.copy(tree)
    for key, child in new.items():
        if isinstance(result, (dict, list)):
            result[key] = child
        else:
            object.__setattr__(result, key, child)
    return result


def fill(tree: Any, values: Iterable[Any]) -> Any:
    """Make a tree like it, with `values` for its leaves."""
    remaining = iter(values)
    return replace(tree, lambda _: next(remaining))


def pairs(model: Any, tree: Any, name: str) -> Iterator[tuple[str, Any, Any]]:
    """Give each end of `model` with its counterpart in `tree`, where None stands for any part. Tuples match lists."""
    if (wanted := _children(model)) is None:
        if is_value(model) and tree is not None and not is_value(tree):
            raise AssertionError(f"{name} is a {type(tree).__name__}, where an array or a number is due")
        yield name, model, tree
        return
    found = dict.fromkeys(wanted) if tree is None else _children(tree)
    if found is None or found.keys() != wanted.keys():
        raise AssertionError(f"{name} is {_outline(tree)}, where {_outline(model)} is due")
    for key, child in wanted.items():
        yield from pairs(child, found[key], _path(name, model, key))


def _outline(tree: Any) -> str:
    if isinstance(tree, (tuple, list)):
        return f"a {type(tree).__name__} of {len(tree)}"
    children = _children(tree)
    return f"one {type(tree).__name__}" if children is None else f"a {type(tree).__name__} with {list(children)}"


def on_device(value: Any, device: Device | str) -> Any:
    """Turn another library's array into one of ours."""
    return asarray(value, device=device) if is_array(value) and not isinstance(value, Array) else value


class Snapshot:
    """The leaves of some named trees, and the way to make such trees anew."""

    def __init__(self, trees: dict[str, Any], device: Device | None = None) -> None:
        found = [leaf for name, tree in trees.items() for leaf in leaves(tree, name)]
        ours = (leaf.value.device for leaf in found if isinstance(leaf.value, Array))
        self.device = next(ours, None) or device or Device()
        self.model = replace(tuple(trees.values()), lambda value: value)
        arrays = {id(leaf.value): leaf.value for leaf in found}
        arrays = {key: on_device(value, self.device) for key, value in arrays.items()}
        self.leaves = [leaf._replace(value=arrays[id(leaf.value)]) for leaf in found]
        firsts: dict[tuple[int, int], int] = {}
        self._firsts = [
            firsts.setdefault((id(leaf.value), leaf.flags), index) if is_array(leaf.value) else index
            for index, leaf in enumerate(self.leaves)
        ]

    def fill(self, values: list[Any]) -> tuple[Any, ...]:
        """Make the trees, in which an array that came twice is one object again."""
        trees: tuple[Any, ...] = fill(self.model, (values[first] for first in self._firsts))
        return trees
