#!/usr/bin/env python3
"""Writes the polynomials by which XORWOW skips ahead.

The generator's step is linear over GF(2). So n steps are the polynomial x^n, modulo the step's characteristic
polynomial, evaluated at the step. A polynomial is an integer here, with the coefficient of x^i in bit i.

Usage: compat/curand/compute_jumps.py > compiler/headers/polykern/curand/xorwow_jumps.h
"""

STATE_BITS = 160
SUBSEQUENCE_LENGTH = 2**67
WORD = 2**32 - 1


def low_bits(count: int) -> list[int]:
    """Of the words of Marsaglia's generator, without its counter."""
    state = [1, 0, 0, 0, 0]
    bits = []
    for _ in range(count):
        mixed = state[0] ^ state[0] >> 2
        state = [*state[1:], (state[4] ^ state[4] << 4 ^ mixed ^ mixed << 1) & WORD]
        bits.append(state[4] & 1)
    return bits


def characteristic_polynomial() -> int:
    """By Berlekamp and Massey's algorithm."""
    current, previous, length, gap, window = 1, 1, 0, 1, 0
    for index, bit in enumerate(low_bits(2 * STATE_BITS)):
        window = window << 1 | bit
        if (window & current).bit_count() % 2 == 1:
            corrected = current ^ previous << gap
            if 2 * length <= index:
                previous, length, gap = current, index + 1 - length, 0
            current = corrected
        gap += 1
    assert length == STATE_BITS
    return int(f"{current:0{STATE_BITS + 1}b}"[::-1], 2)


def multiply(first: int, second: int, modulus: int) -> int:
    product = 0
    for bit in f"{second:b}":
        product = product << 1 ^ (first if bit == "1" else 0)
        product ^= modulus if product >> STATE_BITS else 0
    return product


def power_of_x(exponent: int, modulus: int) -> int:
    result = 1
    for bit in f"{exponent:b}":
        result = multiply(multiply(result, result, modulus), 2 if bit == "1" else 1, modulus)
    return result


def print_table(name: str, unit: int, modulus: int) -> None:
    print(f"\n__host__ __device__ inline const unsigned* {name}() {{\n  static constexpr unsigned words[] = {{")
    jumps = [power_of_x(digit * 16**place * unit, modulus) for place in range(16) for digit in range(1, 16)]
    words = [f"0x{jump >> shift & WORD:08x}," for jump in jumps for shift in range(0, STATE_BITS, 32)]
    for start in range(0, len(words), 10):
        print("      " + "".join(words[start : start + 10]))
    print("  };\n  return words;\n}")


def main() -> None:
    print("// Written by compat/curand/compute_jumps.py: five words for each digit but 0, in each hexadecimal place.")
    print("#pragma once\n\n// clang-format off\nnamespace pk::detail {")
    modulus = characteristic_polynomial()
    print_table("xorwow_offset_jumps", 1, modulus)
    print_table("xorwow_subsequence_jumps", SUBSEQUENCE_LENGTH, modulus)
    print("\n}  // namespace pk::detail")


if __name__ == "__main__":
    main()
