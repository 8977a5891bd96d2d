"""Writes the declarations of the crate polykern-sys."""

from c_headers import (
    Alias,
    Array,
    Callback,
    Constant,
    Function,
    Interface,
    Pointer,
    Struct,
    Type,
)

SCALARS = {"void": "c_void", "char": "c_char", "float": "f32", "double": "f64"} | {
    f"{c_sign}int{bits}_t": f"{sign}{bits}" for c_sign, sign in (("", "i"), ("u", "u")) for bits in (8, 16, 32, 64)
}
KEYWORDS = {
    "as",
    "box",
    "fn",
    "gen",
    "impl",
    "in",
    "let",
    "loop",
    "match",
    "mod",
    "move",
    "ref",
    "type",
    "use",
    "where",
}


def identifier(name: str) -> str:
    return f"r#{name}" if name in KEYWORDS else name


def returns(result: Type) -> str:
    return "" if result == "void" else f" -> {spell(result)}"


def spell(kind: Type) -> str:
    match kind:
        case Pointer(target, is_const):
            return f"*{'const' if is_const else 'mut'} {spell(target)}"
        case Array(element, length):
            return f"[{spell(element)}; {length}]"
        case Callback(result, parameters):
            return f'Option<unsafe extern "C" fn({", ".join(map(spell, parameters))}){returns(result)}>'
        case _:
            return SCALARS.get(kind, kind)


def struct_text(struct: Struct) -> str:
    fields = "".join(f"    pub {identifier(name)}: {spell(kind)},\n" for name, kind in struct.fields.items())
    size = ", struct_size" if "struct_size" in struct.fields else ""
    return (
        f"\n#[repr(C)]\n#[derive(Clone, Copy, Debug)]\npub struct {struct.name} {{\n{fields}}}\n"
        f"zeroed_by_default!({struct.name}{size});\n"
    )


def constant_text(constant: Constant, handles: set[str]) -> str:
    value = "std::ptr::null_mut()" if constant.type in handles else constant.value
    return f"pub const {constant.name}: {spell(constant.type)} = {value};\n"


def function_text(function: Function) -> str:
    parameters = ", ".join(f"{identifier(name)}: {spell(kind)}" for name, kind in function.parameters.items())
    return f"    fn {function.name}({parameters}){returns(function.result)};\n"


def rust_layer(interface: Interface, notice: str) -> str:
    handles = {each.name for each in interface.types if isinstance(each, Alias) and isinstance(each.type, Pointer)}
    parts = [f"// {notice}\n\nuse std::ffi::{{c_char, c_void}};\n\n"]
    parts += [f"opaque!({name});\n" for name in interface.opaque]
    for each in interface.types:
        parts.append(
            f"\npub type {each.name} = {spell(each.type)};\n" if isinstance(each, Alias) else struct_text(each)
        )
    parts += ["\n", *(constant_text(each, handles) for each in interface.constants)]
    parts += ["\nfunctions! {\n", *map(function_text, interface.functions), "}\n"]
    return "".join(parts)
