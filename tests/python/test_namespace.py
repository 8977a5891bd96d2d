"""The package's names and signatures: against the standard, the stubs and the manual."""

import inspect
import math
import pickle
import re
import runpy
from pathlib import Path

import array_api_strict as standard
import numpy as np
import pytest
from support import ROOT, output_of

import polykern as pk

STUBS = Path(pk.__file__).with_name("_core.pyi").read_text(encoding="utf-8")
EXTENSIONS = {"fft", "linalg"}
STANDARD = {name for name in standard.__all__ if "strict" not in name.lower() and name[0] != "_"} - EXTENSIONS
OURS = {
    *("Array", "DType", "Event", "Graph", "Kernel", "Module", "Queue", "bfloat16", "float16", "random"),
    *("Surface", "Texture"),
    *("compile", "compile_file", "load_bundle", "devices", "wait"),
    *("map", "map_reduce", "map_scan", "filter", "find_all"),
    *("Error", "CompileError", "DeviceLostError", "KernelFaultError", "OutOfRangeError"),
    *("UnavailableError", "UnsupportedError"),
}


def test_the_public_names_are_the_standards_numpys_and_our_own():
    assert {name for name in dir(pk) if name[0] != "_"} - set(dir(np)) | STANDARD == (OURS - {"float16", "random"}) | STANDARD
    assert STANDARD | OURS <= set(dir(pk))
    assert pk.__array_api_version__ == standard.__array_api_version__


def test_the_manual_names_all_that_is_not_in_the_standard():
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in OURS | EXTENSIONS if not re.search(rf"`(pk\.)?{name}\b", manual)] == []


def test_each_function_takes_what_the_standard_says():
    for name in sorted(STANDARD):
        if not inspect.isfunction(getattr(standard, name)):
            continue
        ours = list(inspect.signature(getattr(pk, name)).parameters.values())
        for place, wanted in enumerate(inspect.signature(getattr(standard, name)).parameters.values()):
            found = next(each for each in ours if each.name == wanted.name)
            if wanted.kind is not wanted.KEYWORD_ONLY:
                assert ours[place] is found, name
            assert found.kind in (wanted.kind, wanted.POSITIONAL_OR_KEYWORD), name
            if wanted.default is not wanted.empty:
                assert found.default == (None if "UNDEF" in repr(wanted.default) else wanted.default), name


def test_functions_can_be_inspected_and_pickled():
    for module in (pk, pk.fft, pk.linalg):
        for name, function in vars(module).items():
            if name[0] != "_" and callable(function) and not isinstance(function, (type, pk.DType)):
                inspect.signature(function)
    assert inspect.signature(pk.linspace).parameters["num"].default == 50
    for function in (pk.sum, pk.amax, pk.linalg.matmul):
        assert pickle.loads(pickle.dumps(function)) is function


def test_arrays_have_the_standards_attributes():
    own_to_the_reference = {"__annotations__", "__slots__", "__buffer__", "__weakref__"}
    names = {name for name in vars(type(standard.asarray(1))) if not re.match("_[a-z]", name)}
    assert names - own_to_the_reference - set(dir(pk.Array)) == set()


def test_the_stubs_are_those_of_the_module():
    generated = runpy.run_path(ROOT / "bindings/python/make_stubs.py")["stubs"]()
    assert STUBS == generated, "build the target polykern_python_stubs"


def test_import_loads_neither_numpy_nor_a_driver():
    code = """
        import sys, polykern
        print("numpy" in sys.modules, "libpolykern_" in open("/proc/self/maps").read())"""
    assert output_of(code) == "False False\n"


def test_an_array_names_its_namespace():
    x = pk.empty(1)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2024.12") is pk
    with pytest.raises(ValueError, match="2019.01"):
        x.__array_namespace__(api_version="2019.01")
    assert (pk.e, pk.pi, pk.inf, pk.newaxis) == (math.e, math.pi, math.inf, None)


def test_inspection():
    info = pk.__array_namespace_info__()
    assert info.capabilities() == {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}
    assert info.default_device() is pk.empty(1).device
    assert info.default_dtypes()["real floating"] is pk.zeros(1).dtype is pk.asarray([1.0]).dtype
    for kind in (None, "integral", ("bool", "complex floating")):
        assert info.dtypes(kind=kind).keys() == np.__array_namespace_info__().dtypes(kind=kind).keys()


def test_element_types_are_described_as_by_numpy():
    names = [*np.__array_namespace_info__().dtypes(), "float16"]
    for name in names:
        dtype = getattr(pk, name)
        assert dtype is pk.DType(name) is pk.DType(np.dtype(name))
        assert (str(dtype), dtype.kind, dtype.itemsize) == (name, np.dtype(name).kind, np.dtype(name).itemsize)
        assert np.lib.NumpyVersion(np.__version__) < "2.4.0" or np.dtype(dtype) == name
        for kind in ("bool", "signed integer", "unsigned integer", "integral", "real floating", "numeric"):
            assert pk.isdtype(dtype, kind) == np.isdtype(np.dtype(name), kind)
        if name != "bool":
            ours, theirs = (pk.iinfo(dtype), np.iinfo(name)) if "int" in name else (pk.finfo(dtype), np.finfo(name))
            assert ours[:-1] == tuple(getattr(theirs, field) for field in ours._fields[:-1])
            assert ours.dtype.name == theirs.dtype.name
        for other in names:
            assert pk.result_type(dtype, pk.DType(other)).name == np.result_type(name, other).name
            assert pk.can_cast(dtype, pk.DType(other)) == np.can_cast(name, other)
        for number in (True, 1, 1.0, 1j, np.float32(1)):
            assert pk.result_type(dtype, number).name == np.result_type(np.dtype(name), number).name
    assert pk.finfo(pk.bfloat16).eps == 2**-7
    assert pk.broadcast_shapes((2, 1), (3,)) == (2, 3)


def test_an_empty_axis_of_a_mask_fits_any_length():
    x = pk.reshape(pk.arange(6), (2, 3))
    assert x[pk.zeros(0, dtype=pk.bool)].shape == (0, 3)
    assert x[pk.zeros((2, 0), dtype=pk.bool)].shape == (0,)
    x[pk.zeros(0, dtype=pk.bool)] = 9
    assert x.tolist() == [[0, 1, 2], [3, 4, 5]]
    with pytest.raises(IndexError, match="does not match"):
        x[pk.zeros((3, 0), dtype=pk.bool)]


@pytest.mark.parametrize("k", [2**63 - 1, 2**63, 10**30])
def test_a_diagonal_may_be_any_integer(k):
    x = pk.ones((2, 2))
    zeros = [[0, 0], [0, 0]]
    assert [y.tolist() for y in (pk.eye(2, k=k), pk.eye(2, k=-k), pk.triu(x, k=k), pk.tril(x, k=-k))] == [zeros] * 4
    assert pk.triu(x, k=-k).tolist() == pk.tril(x, k=k).tolist() == x.tolist()
