#!/usr/bin/python3
"""Writes the raw layers of the Julia and Rust bindings from include/polykern/*.h. It needs python3-clang-22."""

import argparse
import difflib
import sys
from pathlib import Path

from c_headers import HeaderError, read_interface
from julia_layer import julia_layer
from rust_layer import rust_layer

ROOT = Path(__file__).resolve().parents[2]
NOTICE = "Written by bindings/generator/generate.py from include/polykern/*.h. Run that instead of editing this."


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail where a file is out of date")
    check = parser.parse_args().check
    try:
        interface = read_interface(ROOT / "include")
    except HeaderError as error:
        sys.exit(str(error))
    layers = {
        "bindings/julia/src/generated.jl": julia_layer(interface, NOTICE),
        "bindings/rust/polykern-sys/src/generated.rs": rust_layer(interface, NOTICE),
    }
    status = 0
    for name, text in layers.items():
        if not check:
            (ROOT / name).write_text(text)
        elif (committed := (ROOT / name).read_text()) != text:
            sys.stdout.writelines(
                difflib.unified_diff(committed.splitlines(True), text.splitlines(True), name, "headers")
            )
            print(f"{name} differs from the headers; run bindings/generator/generate.py")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
