#!/usr/bin/env bash
# The committed raw layers are what the headers give, and hold every function that the library exports.
# shellcheck source=tests/bindings/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
need_libclang
export PYTHONDONTWRITEBYTECODE=1

"$root/bindings/generator/generate.py" --check

nm --dynamic --defined-only "$build/lib/libpolykern.so" | grep -oE '\bpk_\w+' | sort >exported
sed -En 's/^ +fn (\w+).*/\1/p' "$root/bindings/rust/polykern-sys/src/generated.rs" | sort | diff exported -
sed -En 's/^@inline (\w+).*/\1/p' "$root/bindings/julia/src/generated.jl" | sort | diff exported -

# In a copy: a change of a header is noticed, and what no binding could call is refused.
cp -r "$root/include" .
mkdir bindings
cp -r "$root"/bindings/{generator,julia} bindings
install -D -t bindings/rust/polykern-sys/src "$root/bindings/rust/polykern-sys/src/generated.rs"
check_with() { echo "$1" >include/polykern/new.h && bindings/generator/generate.py --check; }
fails_with '+pub const PK_NEW: u32 = 5;' check_with 'enum { PK_NEW = 5 };'
fails_with 'pk_new has a bit-field' check_with 'struct pk_new { unsigned bits : 3; };'
fails_with 'pk_new is variadic or inline' check_with 'void pk_new(float first, ...);'
fails_with 'pk_new uses long' check_with 'long pk_new(void);'
