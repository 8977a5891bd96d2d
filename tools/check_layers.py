#!/usr/bin/env python3
"""Checks each #include against the table of layers in docs/architecture.md, and refuses cycles of includes.

A folder may include from itself, from the folders that its row names, and from all that those may use. For cycles, a
header and the source file of the same name count as one module.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE_SUFFIXES = {".c", ".cpp", ".cu", ".cuh", ".h", ".hpp"}

# Where an include is looked for, after the including file's own folder.
SEARCH_PATH = ["", "include", "abi", "compiler/headers"]


def read_layers(page: Path) -> dict[str, set[str]]:
    """Gives each folder of the table with all the folders that it may use."""
    table = re.search(r"^\| Folder \|.*\| May use \|\n\|[-|]+\n((?:\|.*\n)+)", page.read_text("utf-8"), re.MULTILINE)
    if table is None:
        sys.exit(f"{page} has no table with the columns Folder and May use")
    named = {}
    for row in table[1].splitlines():
        cells = row.split("|")
        for folder in re.findall(r"`([^`]+/)`", cells[1]):
            named[folder] = set(re.findall(r"`([^`]+/)`", cells[-2]))
    allowed: dict[str, set[str]] = {}
    for folder in graphlib.TopologicalSorter(named).static_order():
        if folder not in named:
            sys.exit(f"{page}: `{folder}` has no row of its own")
        allowed[folder] = {folder}.union(*(allowed[lower] for lower in named[folder]))
    return allowed


def includes_of(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """Gives the line and the target of each include of one of the project's files."""
    for number, line in enumerate((root / file).read_text("utf-8").splitlines(), 1):
        match = re.match(r'\s*#\s*include\s*(?:"([^"]+)"|<(polykern/[^>]+)>)', line)
        if match is None:
            continue
        for folder in [file.parent, *map(Path, SEARCH_PATH)]:
            target = Path(os.path.normpath(folder / (match[1] or match[2])))
            if (root / target).is_file():
                yield number, target
                break


def module_of(file: Path) -> Path:
    return file.with_suffix({".cpp": ".hpp", ".c": ".h"}.get(file.suffix, file.suffix))


def problems_in(root: Path) -> Iterator[str]:
    allowed = read_layers(root / "docs/architecture.md")

    def layer_of(file: Path) -> str:
        return max((folder for folder in allowed if file.is_relative_to(folder)), key=len, default="")

    tops = sorted({folder.split("/")[0] for folder in allowed})
    files = [path.relative_to(root) for top in tops for path in sorted((root / top).rglob("*"))]
    uses: dict[Path, set[Path]] = {}
    for file in files:
        if file.suffix not in SOURCE_SUFFIXES:
            continue
        layer = layer_of(file)
        if not layer:
            yield f"{file}: its folder is not in the table of layers"
            continue
        for number, target in includes_of(root, file):
            if layer_of(target) not in allowed[layer]:
                yield f"{file}:{number}: {layer} may not use {layer_of(target) or target.parent}, for {target.name}"
            if module_of(file) != module_of(target):
                uses.setdefault(module_of(file), set()).add(module_of(target))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        yield "these include each other: " + " -> ".join(map(str, reversed(cycle.args[1])))


if __name__ == "__main__":
    found = list(problems_in(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent))
    sys.exit("\n".join(found) if found else 0)
