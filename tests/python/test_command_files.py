"""The `polykern` command's .npy files, against NumPy's own."""

import json
import subprocess
import sys

import numpy as np
import pytest

SOURCE = """
#include <cuda_fp16.h>
#include <polykern/kernel.h>
struct Point { char tag; double at[2]; float2 größe; bool on; };
struct Flags { int low : 3; };
template struct pk::complex<float>;
template <class T> __global__ void keep(T* x) {}
"""
POINT = np.dtype([("tag", "i1"), ("at", "f8", 2), ("größe", [("x", "f4"), ("y", "f4")]), ("on", "?")], align=True)


@pytest.fixture
def keep(tmp_path):
    def run(element, array, *options, version=None):
        (tmp_path / "k.cu").write_text(SOURCE, encoding="utf-8")
        argument = array if isinstance(array, str) else "@x.npy"
        if not isinstance(array, str):
            with (tmp_path / "x.npy").open("wb") as file:
                np.lib.format.write_array(file, array, version)
        words = [sys.executable, "-m", "polykern", "run", "k.cu", f"keep<{element}>", "--grid", "1", "--block", "1", *options, "--", argument]
        result = subprocess.run(words, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=120, check=False)
        if result.returncode != 0:
            raise ValueError(result.stderr)
        return np.load(tmp_path / "y.npy") if options else json.loads(result.stdout)["x"]

    return run


SAVE = ("--save", "x=y.npy")


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_any_version_byte_order_and_layout_is_read_in_row_major_order(keep, version):
    values = np.arange(24).reshape(2, 3, 4)
    for array in values.astype("<f4"), values.astype(">f4"), np.asfortranarray(values, ">f4"):
        assert keep("float", array, version=version) == list(range(24))
        saved = keep("float", array, *SAVE, version=version)
        assert (saved.dtype, saved.tolist()) == (np.float32, values.tolist())
    assert keep("float", np.array(7, "f4"), version=version) == [7]
    assert keep("float", np.zeros((2, 0), "f4"), *SAVE, version=version).shape == (2, 0)


@pytest.mark.parametrize(
    ("element", "dtype"), [("bool", "?"), ("unsigned char", "u1"), ("long", "i8"), ("half", "f2"), ("pk::complex<float>", "c8")]
)
def test_each_kind_of_number_is_saved_as_itself_and_takes_no_other(keep, element, dtype):
    text = "[[1, 0], [0, 0]]" if dtype == "c8" else "[1, 0]"
    saved = keep(element, text, *SAVE)
    assert (saved.dtype, saved.tolist()) == (np.dtype(dtype), [1, 0])
    assert keep(element, saved.astype(saved.dtype.newbyteorder())) == keep(element, text)
    for other in "f8", "i1", "u2":
        with pytest.raises(ValueError, match=f"x.npy holds {np.dtype(other)}, but the kernel takes {saved.dtype}"):
            keep(element, np.ones(4, other))
    for other in "U1", "O", "M8[s]":
        with pytest.raises(ValueError, match="not numbers"):
            keep(element, np.ones(4, other))


def test_records_are_matched_by_name_and_type(keep):
    points = np.array([(1, [2, 3], (4, 5), True), (6, [7, 8], (9, 10), False)], POINT)
    shuffled = np.zeros(2, [("on", "?"), ("größe", [("y", ">f4"), ("x", "<f4")]), ("at", ">f8", 2), ("tag", "i1")])
    for name in "on", "at", "tag":
        shuffled[name] = points[name]
    shuffled["größe"]["x"], shuffled["größe"]["y"] = points["größe"]["x"], points["größe"]["y"]
    for array in points, shuffled:
        assert keep("Point", array)[1] == {"tag": 6, "at": [7, 8], "größe": {"x": 9, "y": 10}, "on": False}
        saved = keep("Point", array, *SAVE)
        assert saved.dtype == POINT
        np.testing.assert_array_equal(saved, points)
    fields = [(name, POINT[name]) for name in POINT.names]
    for last, reason in (("on", "u1"), "uint8 in the field `on`"), (("off", "?"), "off, but"), (("on", "?", 2), "shape"):
        with pytest.raises(ValueError, match=reason):
            keep("Point", np.zeros(2, [*fields[:-1], last]))
    with pytest.raises(ValueError, match="bit-fields"):
        keep("Flags", "zeros:1", *SAVE)


def test_a_struct_of_like_numbers_takes_plain_ones_along_the_last_axis(keep):
    values = np.arange(12, dtype="f4")
    for shape in (12,), (3, 4), (3, 2, 2):
        assert keep("float4", values.reshape(shape))[1] == {"x": 4, "y": 5, "z": 6, "w": 7}
        np.testing.assert_array_equal(keep("float4", values.reshape(shape), *SAVE), values.reshape(shape))
    for array in values.reshape(4, 3), values[:10]:
        with pytest.raises(ValueError, match="4 numbers each"):
            keep("float4", array)
    with pytest.raises(ValueError, match="complex64, but the kernel takes float32"):
        keep("float", values.view("c8"))
    assert keep("void", np.array([258], ">u2")) == [2, 1]
