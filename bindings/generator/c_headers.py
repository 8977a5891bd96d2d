"""Reads the declarations of the public C headers, through libclang."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, CursorKind, TypeKind


@dataclass(frozen=True)
class Pointer:
    target: Type
    is_const: bool


@dataclass(frozen=True)
class Array:
    element: Type
    length: int


@dataclass(frozen=True)
class Callback:
    result: Type
    parameters: tuple[Type, ...]


# A string is the name of a built-in type, of one from <stdint.h>, or of one of ours.
Type = str | Pointer | Array | Callback


@dataclass(frozen=True)
class Alias:
    name: str
    type: Type


@dataclass(frozen=True)
class Struct:
    name: str
    fields: dict[str, Type]


@dataclass(frozen=True)
class Constant:
    name: str
    type: Type
    value: int


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: dict[str, Type]


@dataclass
class Interface:
    headers: list[str]
    opaque: list[str] = field(default_factory=list)
    types: list[Alias | Struct] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    def includes(self) -> str:
        return "".join(f"#include <polykern/{header}>\n" for header in self.headers)


class HeaderError(Exception):
    """A declaration that does not compile, or that no binding could express."""


def refuse(cursor: Cursor, problem: str) -> HeaderError:
    return HeaderError(f"{cursor.location.file}:{cursor.location.line}: {cursor.spelling} {problem}")


def type_of(c_type: cindex.Type, owner: Cursor) -> Type:
    if c_type.kind == TypeKind.POINTER:
        target = c_type.get_pointee()
        if target.kind != TypeKind.FUNCTIONPROTO:
            return Pointer(type_of(target, owner), target.is_const_qualified())
        return Callback(
            type_of(target.get_result(), owner), tuple(type_of(each, owner) for each in target.argument_types())
        )
    if c_type.kind == TypeKind.CONSTANTARRAY:
        return Array(type_of(c_type.element_type, owner), c_type.element_count)
    if c_type.kind in (TypeKind.TYPEDEF, TypeKind.RECORD, TypeKind.ELABORATED):
        return str(c_type.get_declaration().spelling)
    plain = {TypeKind.VOID: "void", TypeKind.CHAR_S: "char", TypeKind.FLOAT: "float", TypeKind.DOUBLE: "double"}
    if c_type.kind not in plain:
        raise refuse(owner, f"uses {c_type.spelling}; use a type of fixed width")
    return plain[c_type.kind]


def struct_of(cursor: Cursor) -> Struct:
    members = list(cursor.type.get_fields())
    if any(member.is_bitfield() for member in members):
        raise refuse(cursor, "has a bit-field; use a whole integer")
    return Struct(cursor.spelling, {member.spelling: type_of(member.type, member) for member in members})


def function_of(cursor: Cursor) -> Function:
    if cursor.type.kind != TypeKind.FUNCTIONPROTO or cursor.type.is_function_variadic() or cursor.is_definition():
        raise refuse(cursor, "is variadic or inline, so another language can't call it")
    parameters = {each.spelling: type_of(each.type, cursor) for each in cursor.get_arguments()}
    return Function(cursor.spelling, type_of(cursor.result_type, cursor), parameters)


def enumerators(cursor: Cursor, previous: Cursor) -> Iterator[Constant]:
    """The headers give an enumeration its type by a typedef on the line before it."""
    values = {each.spelling: each.enum_value for each in cursor.get_children()}
    is_typed = (
        previous.kind == CursorKind.TYPEDEF_DECL
        and previous.underlying_typedef_type.get_canonical().kind in (TypeKind.UINT, TypeKind.INT)
        and cursor.location.line - previous.location.line <= 2  # a formatter's comment may lie between
    )
    kind = previous.spelling if is_typed else "int32_t" if min(values.values()) < 0 else "uint32_t"
    return (Constant(name, kind, value) for name, value in values.items())


def parse(include_dir: Path, source: str) -> list[Cursor]:
    """The source's declarations and macros, with those of our headers and without those of the system's."""
    unit = cindex.TranslationUnit.from_source(
        "interface.c",
        ["-std=gnu99", "-w", "-I", str(include_dir)],
        [("interface.c", source)],
        cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )
    for diagnostic in unit.diagnostics:
        raise HeaderError(diagnostic.format())
    return [each for each in unit.cursor.get_children() if each.location.file and not each.location.is_in_system_header]


def is_constant_macro(cursor: Cursor) -> bool:
    if cursor.kind != CursorKind.MACRO_DEFINITION or not cursor.spelling.startswith("PK_"):
        return False
    name, *body = cursor.get_tokens()
    return bool(body) and body[0].spelling != "__attribute__" and body[0].extent.start != name.extent.end


def macro_constant(include_dir: Path, includes: str, name: str) -> Constant:
    """Only the compiler knows a macro's type and value, so it gets an expression to fold."""
    *_, variable, enumeration = parse(
        include_dir, f"{includes}__auto_type typed = {name}; enum : uint64_t {{ value = (uint64_t)({name}) }};"
    )
    *_, expression = variable.get_children()
    value = list(enumeration.get_children())[-1].enum_value % 2**64
    if expression.type.get_canonical().kind == TypeKind.POINTER and value == 0:
        return Constant(name, type_of(expression.type, variable), value)
    widths = {TypeKind.UINT: "uint32_t", TypeKind.ULONG: "uint64_t", TypeKind.ULONGLONG: "uint64_t"}
    if expression.type.get_canonical().kind not in widths:
        raise HeaderError(f"the macro {name} is neither unsigned nor a null handle; make it an enumerator")
    return Constant(name, widths[expression.type.get_canonical().kind], value)


def read_interface(include_dir: Path) -> Interface:
    interface = Interface(sorted(path.name for path in (include_dir / "polykern").glob("*.h")))
    cursors = parse(include_dir, interface.includes())
    for previous, cursor in pairwise(cursors):
        if is_constant_macro(cursor):
            interface.constants.append(macro_constant(include_dir, interface.includes(), cursor.spelling))
        elif cursor.kind == CursorKind.FUNCTION_DECL:
            interface.functions.append(function_of(cursor))
        elif cursor.kind == CursorKind.ENUM_DECL:
            interface.constants.extend(enumerators(cursor, previous))
        elif cursor.kind == CursorKind.TYPEDEF_DECL:
            if (named := type_of(cursor.underlying_typedef_type, cursor)) != cursor.spelling:
                interface.types.append(Alias(cursor.spelling, named))
        elif cursor.kind == CursorKind.STRUCT_DECL:
            if cursor.is_definition():
                interface.types.append(struct_of(cursor))
            elif cursor.get_definition() is None and cursor.spelling not in interface.opaque:
                interface.opaque.append(cursor.spelling)
        elif not cursor.kind.is_preprocessing():
            raise refuse(cursor, f"is a {cursor.kind.name}, which the bindings have no form for")
    return interface
