"""Structs and macros get what the Python object means, and never its bits as another type."""

import array
import ctypes
import enum
import fractions
import math

import numpy as np
import pytest

import polykern as pk


@pytest.fixture(scope="module")
def module():
    return pk.compile("""
        #include <cuda_fp16.h>
        #include <polykern/kernel.h>
        struct Range { float low, high; };
        struct Counts { int low, high; };
        struct Half { __half value; };
        union Either { int whole; float real; };
        struct Table { Range ranges[2]; char tag[4]; unsigned flag : 3; const float* data; pk::slice<const float> all; };
        __global__ void range(float* out, Range r) { out[0] = r.low, out[1] = r.high; }
        __global__ void counts(float* out, Counts c) { out[0] = c.low, out[1] = c.high; }
        __global__ void half_of(float* out, Half h) { out[0] = __half2float(h.value); }
        __global__ void either(float* out, Either e) { out[0] = e.real; }
        __global__ void table(float* out, Table t) {
          const float all[] = {t.ranges[1].low, float(t.tag[1]), float(t.tag[3]), float(t.flag), t.data[1], t.all[2]};
          for (int i = 0; i < 6; ++i) out[i] = all[i];
        }""")


def seen_by(kernel, argument, count=2):
    out = pk.zeros(count, dtype=pk.float32)
    kernel(out, argument, grid=1, block=1)
    return out.tolist()


def record(**fields):
    """Make one of NumPy's from pairs of a type and a value."""
    dtype = [(name, kind) for name, (kind, _) in fields.items()]
    return np.array([tuple(value for _, value in fields.values())], dtype)[0]


def structure(base=ctypes.Structure, **fields):
    """Make one of ctypes' likewise."""
    kind = type("Structure", (base,), {"_fields_": [(name, kind) for name, (kind, _) in fields.items()]})
    return kind(**{name: value for name, (_, value) in fields.items()})


def derived():
    value = structure(type(structure(high=(ctypes.c_float, 0))), low=(ctypes.c_float, 1))
    value.high = 9
    return value


@pytest.mark.parametrize(
    "value",
    [
        record(high=("f4", 9), low=("f4", 1)),
        record(low=(">f4", 1), high=("f8", 9)),
        np.array([(9, 1)], [("high", "f4"), ("low", "f4")]),
        np.array((9, 1), [("high", "f4"), ("low", "f4")]),
        np.rec.array([(9.0, 1.0)], names="high,low")[0],
        structure(high=(ctypes.c_float, 9), low=(ctypes.c_float, 1)),
        structure(ctypes.BigEndianStructure, low=(ctypes.c_float, 1), high=(ctypes.c_float, 9)),
        derived(),
        array.array("i", [1, 9]),
        memoryview(array.array("i", [1, 9])),
        (ctypes.c_int * 2)(1, 9),
        bytearray(np.float32([1, 9])),
    ],
)
def test_fields_are_matched_by_name(module, value):
    assert seen_by(module.range, value) == [1, 9]


@pytest.mark.parametrize(
    ("kernel", "value", "words"),
    [
        ("counts", record(low=("f4", 1), high=("i4", 9)), r"c\.low.*float"),
        ("counts", structure(low=(ctypes.c_int, 1), high=(ctypes.c_float, 9)), r"c\.high.*float"),
        ("counts", array.array("f", [1, 9]), r"c\.low.*float"),
        ("counts", (ctypes.c_float * 2)(1, 9), r"c\.low.*float"),
        ("counts", ctypes.c_double(1), "its fields"),
        ("range", record(low=("i4", 1), high=("f4", 9)), r"r\.low.*integers"),
        ("range", record(least=("f4", 1), high=("f4", 9)), "the fields.*least"),
        ("range", structure(both=(ctypes.c_double, 1)), "the fields.*both"),
        ("range", np.zeros(2, [("low", "f2"), ("high", "f2")]), "2 records"),
        ("half_of", record(value=("u2", 0x3C00)), r"h\.value.*integers"),
        ("either", structure(ctypes.Union, whole=(ctypes.c_float, 1), real=(ctypes.c_int, 1)), "pass a dict"),
    ],
)
def test_other_names_and_types_are_refused(module, kernel, value, words):
    with pytest.raises(TypeError, match=words):
        seen_by(module[kernel], value)


def test_records_nest_and_hold_addresses(module):
    x = pk.asarray(np.float32([5, 6, 7]))
    ours = record(
        all=(("u8", 2), (x.address, 3)),
        data=("u8", x.address),
        flag=("u1", 4),
        tag=("S4", b"ab"),
        ranges=(([("high", "f4"), ("low", "f4")], 2), [(0, 0), (9, 1)]),
    )
    pair = structure(high=(ctypes.c_float, 9), low=(ctypes.c_float, 1))
    theirs = structure(
        all=(ctypes.c_uint64 * 2, (x.address, 3)),
        data=(ctypes.c_void_p, x.address),
        flag=(ctypes.c_uint, 4),
        tag=(ctypes.c_char * 4, b"ab"),
        ranges=(type(pair) * 2, (pair, pair)),
    )
    assert seen_by(module.table, ours, 6) == seen_by(module.table, theirs, 6) == [1, ord("b"), 0, 4, 6, 7]


class Word(str, enum.Enum):
    SEVEN = "7"


def test_macros_mean_what_their_values_do():
    values = [np.True_, np.False_, np.int8(-3), np.array(4), -(2**63), 2**64 - 1, enum.IntEnum("N", "ONE").ONE]
    values += [-0.1, np.float32(0.1), np.float16(0.1), np.float64(1e-300), math.inf, np.float32("-inf"), math.nan]
    defines = {f"M{index}": value for index, value in enumerate([*values, Word.SEVEN, None])}
    source = f"""
        #if !M0 || M1 || M2 != -3 || M4 >= 0
        #error
        #endif
        static_assert(sizeof(M7) == 8 && sizeof(M8) == 4);
        __global__ void store(double* out) {{ {"".join(f"*out++ = {name};" for name in defines)} }}"""
    out = pk.empty(len(defines))
    pk.compile(source, defines=defines).store(out, grid=1, block=1)
    np.testing.assert_array_equal(out, [*map(float, values), 7, 1])


@pytest.mark.parametrize(
    ("kind", "defines"),
    [
        *((TypeError, {"N": value}) for value in (1j, (1, 2), b"1", fractions.Fraction(1, 3), np.ones(2), pk.float32)),
        (TypeError, {"N=1": 2}),
        (OverflowError, {"N": 2**64}),
        (ValueError, {"N": "1\n+ 1"}),
        (ValueError, ["N=1\n+ 1"]),
    ],
)
def test_a_macro_that_has_no_such_text_is_refused(kind, defines):
    with pytest.raises(kind, match="macro"):
        pk.compile("", defines=defines)
