"""Writes the raw layer of the Julia package."""

from c_headers import Alias, Array, Callback, Function, Interface, Pointer, Struct, Type

SCALARS = {"void": "Cvoid", "char": "Cchar", "float": "Float32", "double": "Float64"} | {
    f"{c_sign}int{bits}_t": f"{sign}Int{bits}" for c_sign, sign in (("", ""), ("u", "U")) for bits in (8, 16, 32, 64)
}
KEYWORDS = {"begin", "catch", "end", "export", "function", "global", "import", "let", "local", "macro", "module"}


def identifier(name: str) -> str:
    return f"{name}_" if name in KEYWORDS else name


def spell(kind: Type, undefined: frozenset[str] = frozenset()) -> str:
    """Julia has no forward declarations, so a pointer to a struct in `undefined` loses its type."""
    match kind:
        case Pointer(target):
            return f"Ptr{{{'Cvoid' if target in undefined else spell(target, undefined)}}}"
        case Array(element, length):
            return f"NTuple{{{length}, {spell(element, undefined)}}}"
        case Callback():
            return "Ptr{Cvoid}"
        case _:
            return SCALARS.get(kind, kind)


def struct_text(struct: Struct, undefined: frozenset[str]) -> str:
    lines = []
    for name, kind in struct.fields.items():
        spelled = spell(kind, undefined)
        default = f"sizeof({struct.name})" if name == "struct_size" else f"zeroed({spelled})"
        lines.append(f"    {identifier(name)}::{spelled} = {default}\n")
    return f"\n@kwdef struct {struct.name}\n{''.join(lines)}end\n"


def function_text(function: Function) -> str:
    names = [identifier(name) for name in function.parameters]
    kinds = ["Cstring" if kind == Pointer("char", True) else spell(kind) for kind in function.parameters.values()]
    typed = ", ".join(f"{name}::{kind}" for name, kind in zip(names, kinds))
    # Whatever can fail can also wait, for the device or for a lock, and must not hold up a collection meanwhile.
    option = "gc_safe=true " if function.result == "pk_status" else ""
    return (
        f"@inline {function.name}({', '.join(names)}) =\n"
        f"    @ccall {option}libpolykern.{function.name}({typed})::{spell(function.result)}\n"
    )


def julia_layer(interface: Interface, notice: str) -> str:
    parts = [f"# {notice}\n\n"]
    parts += [f"struct {name} end\n" for name in interface.opaque]
    undefined = frozenset(each.name for each in interface.types)
    for each in interface.types:
        undefined -= {each.name}
        if isinstance(each, Alias):
            parts.append(f"\nconst {each.name} = {spell(each.type, undefined)}\n")
        else:
            parts.append(struct_text(each, undefined))
    parts += ["\n", *(f"const {each.name} = {spell(each.type)}({each.value})\n" for each in interface.constants)]
    parts += ["\n", *map(function_text, interface.functions)]
    return "".join(parts)
