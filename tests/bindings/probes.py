"""probes.py INCLUDE_DIR julia|rust writes probe.c and its twin, which print every layout and constant alike."""

import sys
from pathlib import Path

import julia_layer
import rust_layer
from c_headers import Struct, read_interface

interface = read_interface(Path(sys.argv[1]))

# A label, and its value in C, Julia and Rust.
facts = [(name, name, f"C.{name}", name) for name in (each.name for each in interface.constants)]
for each in interface.types:
    name = each.name
    facts.append((f"{name} size", f"sizeof({name})", f"sizeof(C.{name})", f"size_of::<{name}>()"))
    facts.append(
        (f"{name} alignment", f"_Alignof({name})", f"Base.datatype_alignment(C.{name})", f"align_of::<{name}>()")
    )
    for place, field in enumerate(each.fields if isinstance(each, Struct) else (), 1):
        in_julia, in_rust = julia_layer.identifier(field), rust_layer.identifier(field)
        facts.append(
            (
                f"{name}.{field}",
                f"offsetof({name}, {field})",
                f"fieldoffset(C.{name}, {place})",
                f"offset_of!({name}, {in_rust})",
            )
        )
        facts.append(
            (
                f"{name}.{field} size",
                f"sizeof((({name}*)0)->{field})",
                f"sizeof(fieldtype(C.{name}, :{in_julia}))",
                f"size_of_val(&{name}::default().{in_rust})",
            )
        )

in_c = "".join(f'printf("{label} %lld\\n", (long long)({c}));\n' for label, c, _, _ in facts)
Path("probe.c").write_text(
    f"{interface.includes()}#include <stddef.h>\n#include <stdio.h>\nint main(void) {{\n{in_c}}}\n"
)
if sys.argv[2] == "julia":
    lines = "".join(
        f'println("{label} ", Int128({julia} isa Ptr ? UInt({julia}) : {julia}) % Int64)\n'
        for label, _, julia, _ in facts
    )
    Path("probe.jl").write_text(f"using Polykern: C\n{lines}")
else:
    rows = "".join(f'("{label}", {rust} as i64),\n' for label, _, _, rust in facts)
    Path("probe.rs").write_text(
        "use polykern::sys::*;\nuse std::mem::offset_of;\n"
        f'fn main() {{ for (label, value) in [\n{rows}] {{ println!("{{label}} {{value}}"); }} }}\n'
    )
