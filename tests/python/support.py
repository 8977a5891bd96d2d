"""What the tests have in common."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

import polykern as pk

ROOT = Path(__file__).resolve().parents[2]

# Each type and pattern of strides costs a compile, so the short run takes a sample.
IS_FULL = os.environ.get("POLYKERN_TEST_FULL", "") not in ("", "0", "OFF")


def assert_same(actual, expected, tolerance=0.0):
    """Compare with NumPy's result: the kind of object, the type, the shape and the elements."""
    if isinstance(expected, tuple):
        assert isinstance(actual, tuple)
        for ours, theirs in zip(actual, expected, strict=True):
            assert_same(ours, theirs, tolerance)
        return
    expected = np.asarray(expected)
    assert isinstance(actual, pk.Array)
    assert (actual.dtype.name, actual.shape) == (expected.dtype.name, expected.shape)
    if tolerance and expected.dtype.kind in "fc":
        np.testing.assert_allclose(np.asarray(actual), expected, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(np.asarray(actual), expected)


def sample(dtype, shape, seed=0):
    """Give fair bools, integers from 1 to 7, or floats in (0, 1)."""
    generator = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    if kind in "biu":
        return np.asarray(generator.integers(*((0, 2) if kind == "b" else (1, 8)), shape)).astype(dtype)
    parts = generator.uniform(0.05, 0.95, (2, *shape))
    return np.asarray(parts[0] + 1j * parts[1] if kind == "c" else parts[0]).astype(dtype)


def run_python(code, cwd=None, **environment):
    """Run a program in a new interpreter."""
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | environment,
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )


def output_of(code, **options):
    """Give what a program prints, which must end well and complain of nothing."""
    result = run_python(code, **options)
    assert (result.returncode, result.stderr) == (0, "")
    # On the Vulkan rig, the validation layer announces itself.
    return re.sub(r"Validation Layer Info.*\n", "", result.stdout)
