"""The exceptions, and which of them each status of the library becomes."""

__all__ = [
    "CompileError",
    "DeviceLostError",
    "Error",
    "KernelFaultError",
    "OutOfRangeError",
    "UnavailableError",
    "UnsupportedError",
]


class Error(RuntimeError):
    """A failure of the driver or the library, and the base of those for which Python has no type."""


class CompileError(Error):
    """The source does not compile. The message is the compiler's."""


class DeviceLostError(Error):
    """The device can run nothing more."""


class KernelFaultError(Error):
    """A kernel failed an assertion or a slice check, or trapped. The device is still usable."""


class UnavailableError(Error):
    """A backend, a device or the compiler can't run here."""


class UnsupportedError(Error):
    """The device lacks a feature."""


class OutOfRangeError(IndexError, ValueError, OverflowError):
    """An index, axis, size or number is past its limit. It has each of the types that NumPy raises for those."""


# Tracebacks then show the names that users catch.
for _name in __all__:
    globals()[_name].__module__ = "polykern"

class InconclusiveWarning(RuntimeWarning):
    """A comparison had no second device, or rounding hid the derivative that a check was to judge."""

    __module__ = "polykern.testing"


# By pk_code.
_TYPES: dict[int, type[Exception]] = {
    1: ValueError,
    3: OutOfRangeError,
    4: MemoryError,
    5: LookupError,
    6: UnavailableError,
    7: UnsupportedError,
    8: CompileError,
    9: ValueError,
    10: KernelFaultError,
    11: DeviceLostError,
    12: TimeoutError,
    15: TypeError,
    16: AssertionError,
    17: InconclusiveWarning,
}
_LINALG = 18


def linalg_error() -> type[Exception]:
    """Give NumPy's LinAlgError. It is imported late, since NumPy takes longer to import than this package."""
    from numpy.linalg import LinAlgError

    return LinAlgError


def _in_users_lines(report: str) -> str:
    """Keep what the compiler says about an expression or its preamble, and drop what follows from that in our kernels."""
    import re

    messages = re.findall(r"^(?:expression|preamble):\d+:\d+: .*(?:\n +\d* \|.*)*", report, re.MULTILINE)
    kept = [each for each in dict.fromkeys(messages) if "PK_INLINE" not in each]
    # A mistake in the preamble makes its names unknown to the expression.
    kept.sort(key=lambda each: not each.startswith("preamble") or ": error: " not in each)
    if not any(": error: " in each for each in kept):
        return report
    # The text that closes the expression is ours.
    ending = r"^expression:\d+:\d+: (.*)\n +\d+ \| \); \}\n.*"
    return re.sub(ending, r"expression: \1 at its end", "\n".join(kept), flags=re.MULTILINE)


def from_status(code: int, message: str) -> Exception:
    """Make the exception, in Python's terms: without the name of the C function, and with `out` for its `into`."""
    function, separator, rest = message.partition(": ")
    if separator and function.startswith("pk_") and function.isidentifier():
        message = rest.replace("`into`", "`out`")
    kind = linalg_error() if code == _LINALG else _TYPES.get(code, Error)
    return kind(_in_users_lines(message) if kind is CompileError else message)
