"""Kernels in CUDA-style C++, and arrays that work as NumPy's do, on GPUs and the CPU.

Work runs on the device that POLYKERN_BACKEND names, or else on the best one. Calls enqueue it and return; reading a
result, or `wait`, waits for it.
"""

import importlib as _importlib
import typing as _typing
from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from polykern import _core, _inspection
from polykern import fft as fft
from polykern import linalg as linalg
from polykern import random as random
from polykern._core import *
from polykern._errors import *
from polykern._host import *
from polykern._kernels import *
from polykern._numpy.aliases import *
from polykern._numpy.aliases import missing as _missing
from polykern._numpy.creation import *
from polykern._numpy.elementwise import *
from polykern._numpy.files import *
from polykern._numpy.histograms import *
from polykern._numpy.indexing import *
from polykern._numpy.joining import *
from polykern._numpy.products import *
from polykern._numpy.sets import *
from polykern._numpy.signals import *
from polykern._numpy.statistics import *
from polykern._standard import *
from polykern._standard import __array_api_version__ as __array_api_version__
from polykern._standard import __array_namespace_info__ as __array_namespace_info__

_inspection.describe_functions(globals())

__version__ = _core._version()

newaxis = None

bool = _core.DType("bool")
int8 = _core.DType("int8")
int16 = _core.DType("int16")
int32 = _core.DType("int32")
int64 = _core.DType("int64")
uint8 = _core.DType("uint8")
uint16 = _core.DType("uint16")
uint32 = _core.DType("uint32")
uint64 = _core.DType("uint64")
float16 = _core.DType("float16")
bfloat16 = _core.DType("bfloat16")
float32 = _core.DType("float32")
float64 = _core.DType("float64")
complex64 = _core.DType("complex64")
complex128 = _core.DType("complex128")

# Type checkers would take any name for valid if they saw it.
if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "testing":
            return _importlib.import_module("polykern.testing")
        return _missing(__name__, name)
