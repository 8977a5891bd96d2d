"""Compares the public headers with the ABI that abi/recorded holds, or records it anew.

abidiff compares functions and the types that they reach, from the debug information of a stub library that defines
each of the headers' functions. That costs no second build, and the real definitions can't differ, since they include
the same declarations. layout.txt adds what no function reaches, such as constants.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RECORDED = ROOT / "abi/recorded"
SONAME = "libpolykern.so.0"

# What a later version might do to a header, as (file, old text, new text).
ADDITIONS = [
    ("polykern.h", "/* ---- Buffers ---- */", "PK_API pk_status pk_later(pk_queue queue);"),
    ("polykern.h", "} pk_pool_info;", "uint64_t later; } pk_pool_info;"),
    ("plugin.h", "} pk_plugin;", "void (*later)(void); } pk_plugin;"),
    ("polykern.h", "PK_SUCCESS = 0,", "PK_SUCCESS = 0, PK_LATER = 99,"),
    ("array.h", "typedef uint32_t pk_dtype;", "typedef uint32_t pk_dtype; struct pk_later_type { int later; };"),
]
BREAKS_FOR_ABIDIFF = [
    ("polykern.h", "PK_API pk_status pk_queue_wait(pk_queue queue);", ""),
    ("polykern.h", "pk_queue queue, uint64_t nanoseconds", "pk_queue queue, uint32_t nanoseconds"),
    ("polykern.h", "uint64_t idle_size;", "uint64_t inserted; uint64_t idle_size;"),
    ("polykern.h", "} pk_arg;", "uint64_t later; } pk_arg;"),
    ("plugin.h", "(*event_wait)(pk_plugin_event event);", "(*event_wait)(pk_plugin_event event, double seconds);"),
]
BREAKS_FOR_LAYOUT = [
    ("polykern.h", "PK_ERROR_TIMEOUT = 12", "PK_ERROR_TIMEOUT = 42"),
    ("array.h", "PK_FUNCTION_ACOS, PK_FUNCTION_ACOSH", "PK_FUNCTION_ACOSH, PK_FUNCTION_ACOS"),
    ("cpu_kernel.h", "uint32_t grid[3];", "uint64_t grid[3];"),
]


def run(*command: str | Path, folder: Path = ROOT) -> str:
    return subprocess.run(command, cwd=folder, check=True, text=True, stdout=subprocess.PIPE).stdout


def walk(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for child in node.get("inner", []):
        yield from walk(child)


class Headers:
    """A copy of the C headers in `folder`, with `edits`."""

    def __init__(self, folder: Path, edits: list[tuple[str, str, str]]) -> None:
        self.folder = folder
        self.texts = {path.name: path.read_text() for path in sorted(ROOT.glob("[ai]*/polykern/*.h"))}
        for name, old, new in edits:
            if old not in self.texts[name]:
                sys.exit(f"abi.py: {name} no longer holds `{old}`, which the test changes")
            self.texts[name] = self.texts[name].replace(old, new, 1)
        (folder / "polykern").mkdir(parents=True)
        for name, text in self.texts.items():
            (folder / "polykern" / name).write_text(text)
        self.includes = "".join(f"#include <polykern/{name}>\n" for name in self.texts)
        (folder / "all.c").write_text(self.includes)
        self.declarations = run("gcc", "-std=c99", "-E", "-P", "-I.", "all.c", folder=folder)

    def cut_struct(self, name: str, field_count: int) -> None:
        """Leaves the struct's later fields out of the stub."""
        pattern = rf"(struct {name} {{(?:[^;}}]*;){{{field_count}}})[^}}]*"
        self.declarations = re.sub(pattern, r"\1", self.declarations)

    def build_stub(self) -> Path:
        functions = re.findall(r"^__attribute__\(\(visibility[^;]*", self.declarations, re.MULTILINE)
        bodies = "".join(f"{function} {{ __builtin_trap(); }}\n" for function in functions)
        (self.folder / "stub.c").write_text(self.declarations + bodies)
        run("gcc", "-std=c99", "-g", "-shared", "-fPIC", "stub.c", "-o", SONAME, f"-Wl,-soname,{SONAME}",
            f"-Wl,--version-script={ROOT}/core/polykern.map", folder=self.folder)  # fmt: skip
        return self.folder / SONAME

    def layout(self) -> list[str]:
        """A line for each struct, field, type name and constant. Clang lists them, and GCC gives the numbers."""
        tree = run("clang-22", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-I.", "all.c", folder=self.folder)
        prints = []
        for node in walk(json.loads(tree)):
            name = node.get("name", "")
            if not name.lower().startswith("pk_"):
                continue
            if node["kind"] == "EnumConstantDecl":
                prints.append(f'"{name} = %lld\\n", (long long){name}')
            elif node["kind"] == "TypedefDecl" and node["type"]["qualType"] != f"struct {name}":
                prints.append(f'"{name} is {node["type"]["qualType"]}\\n"')
            elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
                tag = f"{node['tagUsed']} {name}"
                prints.append(f'"{name} size %zu\\n", sizeof({tag})')
                for field in (child for child in node["inner"] if child["kind"] == "FieldDecl"):
                    member, spelling = field["name"], field["type"]["qualType"]
                    prints.append(f'"{name}.{member} at %zu: {spelling}\\n", offsetof({tag}, {member})')
        for name in re.findall(r"^#define (PK_(?!API)\w+) ", "\n".join(self.texts.values()), re.MULTILINE):
            prints.append(f'"{name} = %llu\\n", (unsigned long long){name}')
        body = "".join(f"printf({arguments});\n" for arguments in prints)
        source = f"#include <stddef.h>\n#include <stdio.h>\n{self.includes}int main(void) {{\n{body}}}\n"
        (self.folder / "layout.c").write_text(source)
        run("gcc", "-std=c99", "-I.", "layout.c", "-o", "layout", folder=self.folder)
        return run(self.folder / "layout").splitlines()


def recorded_layout() -> list[str]:
    return (RECORDED / "layout.txt").read_text().splitlines()


def sized_structs(layout: list[str]) -> list[str]:
    return [line.split(".")[0] for line in layout if ".struct_size at 0" in line]


def abidiff_breaks(headers: Headers) -> list[str]:
    # A suppression for added members would make abidiff 2.2 overlook other changes to the same struct.
    recorded = recorded_layout()
    for name in sized_structs(recorded):
        headers.cut_struct(name, sum(line.startswith(f"{name}.") for line in recorded))
    options = ["--no-default-suppression", "--no-added-syms", "--leaf-changes-only"]
    command = ["abidiff", *options, str(RECORDED / "polykern.abi"), str(headers.build_stub())]
    result = subprocess.run(command, check=False, text=True, stdout=subprocess.PIPE)
    # The two low bits mean that abidiff itself failed.
    if result.returncode < 0 or result.returncode & 3:
        result.check_returncode()
    return [result.stdout] if result.returncode else []


def layout_breaks(layout: list[str]) -> list[str]:
    """A sized struct may grow, and a reserved field may get a use."""
    recorded = recorded_layout()
    may_grow = tuple(f"{name} size " for name in sized_structs(recorded))
    changed = (line for line in recorded if line not in layout)
    return [f"no longer true: {line}" for line in changed if ".reserved" not in line and not line.startswith(may_grow)]


def unrecorded(layout: list[str]) -> list[str]:
    recorded = recorded_layout()
    return [f"not recorded; run tools/record-abi: {line}" for line in layout if line not in recorded]


def exports(library: Path) -> set[str]:
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    return {symbol for symbol in symbols if not symbol.startswith("POLYKERN_")}


def check(scratch: Path, library: Path, plugins: list[Path]) -> list[str]:
    headers = Headers(scratch, [])
    layout = headers.layout()
    problems = abidiff_breaks(headers) + layout_breaks(layout) + unrecorded(layout)

    declared = {symbol for symbol in exports(scratch / SONAME) if not symbol.startswith("pk_plugin_get@")}
    problems += [f"{symbol} is not both declared and exported" for symbol in declared ^ exports(library)]
    if f"[{SONAME}]" not in run("readelf", "--dynamic", library):
        problems.append(f"the library's soname is not {SONAME}")
    problems += [f"{plugin} exports {found}" for plugin in plugins if (found := exports(plugin)) != {"pk_plugin_get"}]

    tested = (ROOT / "tests/abi/sized.cpp").read_text()
    return problems + [f"sized.cpp lacks {name}" for name in sized_structs(layout) if f"<{name}>" not in tested]


def check_the_checks(scratch: Path) -> list[str]:
    grown = Headers(scratch / "grown", ADDITIONS)
    layout = grown.layout()
    problems = [f"an addition was refused: {report}" for report in abidiff_breaks(grown) + layout_breaks(layout)]
    for entry in ("pk_pool_info.later", "pk_plugin.later", "PK_LATER", "pk_later_type size"):
        if not any(entry in line for line in unrecorded(layout)):
            problems.append(f"{entry} needed no entry")

    for number, edit in enumerate(BREAKS_FOR_ABIDIFF):
        if not abidiff_breaks(Headers(scratch / f"function{number}", [edit])):
            problems.append(f"abidiff missed {edit}")
    for number, edit in enumerate(BREAKS_FOR_LAYOUT):
        if not layout_breaks(Headers(scratch / f"layout{number}", [edit]).layout()):
            problems.append(f"the layout's check missed {edit}")
    return problems


def record(scratch: Path, allow_breaks: bool) -> list[str]:
    headers = Headers(scratch / "whole", [])
    layout = headers.layout()
    # The comparison cuts the structs that have grown, so it gets a copy of its own.
    if not allow_breaks and (breaks := abidiff_breaks(Headers(scratch / "cut", [])) + layout_breaks(layout)):
        return [*breaks, "these changes break programs that exist; undo them, or pass --allow-breaks"]
    options = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed", "--type-id-style", "hash"]
    (RECORDED / "polykern.abi").write_text(run("abidw", *options, headers.build_stub()))
    (RECORDED / "layout.txt").write_text("\n".join(layout) + "\n")
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("record").add_argument("--allow-breaks", action="store_true")
    commands.add_parser("check").add_argument("binaries", nargs="+", type=Path, help="the library, then its plugins")
    commands.add_parser("check-the-checks")
    arguments = parser.parse_args()
    if shutil.which("abidiff") is None:
        print("abidiff was not found; run tools/setup --test")
        sys.exit(77)

    with tempfile.TemporaryDirectory() as folder:
        if arguments.command == "record":
            problems = record(Path(folder), arguments.allow_breaks)
        elif arguments.command == "check":
            problems = check(Path(folder), arguments.binaries[0], arguments.binaries[1:])
        else:
            problems = check_the_checks(Path(folder))
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
