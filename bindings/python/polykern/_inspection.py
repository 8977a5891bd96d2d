"""What `inspect`, `pickle` and `help` need to know about the extension module's functions.

nanobind's functions have no signature and can't be given one, but libraries such as scikit-learn ask for it.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import inspect


@functools.cache
def signature_of(native: Any) -> inspect.Signature:
    """Read the first overload's, with each annotation as text."""
    import ast
    import inspect
    import re

    text, _, defaults = native.__nb_signature__[0]
    definition = ast.parse(re.sub(r"\\=?(\d+)", r"defaults[\1]", text) + ": ...").body[0]
    assert isinstance(definition, ast.FunctionDef)
    for parameter in ast.walk(definition):
        if isinstance(parameter, ast.arg) and parameter.annotation is not None:
            parameter.annotation = ast.Constant(ast.unparse(parameter.annotation).replace("polykern._core.", ""))
    definition.returns = None
    scope: dict[str, Any] = {"defaults": defaults}
    exec(compile(ast.unparse(definition), definition.name, "exec", dont_inherit=True), scope)  # noqa: S102
    return inspect.signature(scope[definition.name])


# Calling a `partial` runs no Python code.
class _Function(functools.partial[Any]):
    __module__ = "polykern"
    __name__: str

    @property
    def __signature__(self) -> inspect.Signature:
        return signature_of(self.func)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<function polykern.{self.__name__}>"


@functools.cache
def _described(native: Any) -> _Function:
    function = _Function(native)
    function.__name__ = function.__qualname__ = native.__name__  # type: ignore[attr-defined]
    function.__doc__ = native.__nb_signature__[0][1]
    return function


def describe_functions(namespace: dict[str, Any]) -> None:
    """Replace the extension's functions among a module's names."""
    for name, value in list(namespace.items()):
        if type(value).__name__ == "nb_func":
            namespace[name] = _described(value)
