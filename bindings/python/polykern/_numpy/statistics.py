"""Quantiles, averages, covariances, and the reductions that pass over NaN."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import as_array, to_numpy
from polykern._numpy import elementwise
from polykern._numpy.arguments import Axes, arrays, axes_of, default_float, deliver, has_axes, is_number, option
from polykern._numpy.forms import masked_mean, masked_variance

__all__ = [
    "argpartition", "average", "corrcoef", "cov", "median", "nanargmax", "nanargmin", "nancumprod", "nancumsum",
    "nanmax", "nanmean", "nanmedian", "nanmin", "nanpercentile", "nanprod", "nanquantile", "nanstd", "nansum", "nanvar",
    "partition", "percentile", "ptp", "quantile",
]  # fmt: skip

# By pk_quantile_method.
_METHODS = {
    name: number
    for number, name in enumerate(
        (
            *("linear", "midpoint", "hazen", "weibull", "median_unbiased", "normal_unbiased"),
            *("interpolated_inverted_cdf", "averaged_inverted_cdf"),
            *("lower", "higher", "nearest", "inverted_cdf", "closest_observation"),
        )
    )
}


def _quantiles_in(name: str, whole: int, *, skips_nan: bool) -> Callable[..., Array]:
    def quantiles(
        a: Any,
        q: Any,
        axis: Axes = None,
        out: Array | None = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
    ) -> Array:
        x, dtype, shape, parts = as_array(a), None, (), [q]
        if not is_number(q):
            import numpy as np

            host = to_numpy(q) if isinstance(q, Array) else np.asarray(q)
            shape, parts = host.shape, host.ravel().tolist()
            if x.dtype.kind == "f":
                dtype = xp.result_type(x, host.dtype if host.dtype.kind == "f" or whole == 1 else "float64")
        # As in NumPy, the integers 0 and 1 pick elements, which keep their type.
        if whole == 1 and method == "linear" and parts and all(isinstance(part, int) for part in parts):
            method, dtype = "lower", None
        if not all(0 <= part <= whole for part in parts):
            raise ValueError(f"{name} needs `q` from 0 to {whole}")
        fractions, number = [part / whole for part in parts], option("method", method, _METHODS)
        result = xp._quantile(x, fractions, not shape, axis, bool(keepdims), skips_nan, number, dtype)
        return deliver(result.reshape(shape + result.shape[1:]) if len(shape) > 1 else result, out)

    quantiles.__name__ = quantiles.__qualname__ = name
    quantiles.__doc__ = (
        f"Give the values below which `q` in {whole} of the {'numbers' if skips_nan else 'elements'} lie."
    )
    return quantiles


quantile = _quantiles_in("quantile", 1, skips_nan=False)
percentile = _quantiles_in("percentile", 100, skips_nan=False)
nanquantile = _quantiles_in("nanquantile", 1, skips_nan=True)
nanpercentile = _quantiles_in("nanpercentile", 100, skips_nan=True)


def median(a: Any, axis: Axes = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False) -> Array:
    """Give the middle element, or the mean of the two in the middle."""
    return deliver(xp._quantile(as_array(a), [0.5], True, axis, bool(keepdims), False, _METHODS["midpoint"], None), out)


def nanmedian(
    a: Any, axis: Axes = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> Array:
    """Give the median of the elements that are no NaN."""
    return nanquantile(a, 0.5, axis, out, method="midpoint", keepdims=keepdims)


def _partitioned(a: Any, kth: Any, axis: int | None, *, gives_positions: bool) -> Array:
    x = as_array(a)
    ranks = [operator.index(rank) for rank in (kth if has_axes(kth) else [kth])]
    if len(ranks) == 1:
        return xp._partition(x, ranks[0], axis, gives_positions)
    result = (xp.argsort if gives_positions else xp.sort)(x, axis)
    length = result.shape[axis or 0]
    if not all(-length <= rank < length for rank in ranks):
        raise ValueError(f"`kth` is {kth}, but the axis has {length} elements")
    return result


def partition(a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect") -> Array:
    """Reorder each line so that index `kth` has what a sort would put there, with none greater before it."""
    return _partitioned(a, kth, axis, gives_positions=False)


def argpartition(a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect") -> Array:
    """Give the positions that would partition each line."""
    return _partitioned(a, kth, axis, gives_positions=True)


def ptp(a: Any, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """Give the greatest element less the least."""
    x = as_array(a)
    return xp.subtract(x.max(axis, keepdims=keepdims), x.min(axis, keepdims=keepdims), out=out)


def average(a: Any, axis: Axes = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False) -> Any:
    """Give the weighted mean, and with `returned` the sum of the weights too. With weights, it waits to check that sum."""
    if weights is None:
        x = as_array(a)
        mean = x.mean(axis, keepdims=keepdims)
        return (mean, xp.full_like(mean, x.size / max(mean.size, 1))[()]) if returned else mean
    x, shares = arrays(a, weights)
    axes = axes_of(axis, x.ndim)
    if shares.shape != x.shape:
        if axis is None or shares.shape != tuple(x.shape[each] for each in axes):
            raise ValueError(
                f"the weights have the shape {shares.shape}; pass the array's, {x.shape}, or that of `axis`"
            )
        shares = xp.moveaxis(shares[(..., *(None,) * (x.ndim - len(axes)))], range(len(axes)), axes)
    shares = shares.astype(xp.result_type(x, shares, 0.0 if x.dtype.kind in "fc" else default_float(x)), copy=False)
    total = shares.sum(axis, keepdims=keepdims)
    mean = (x * shares).sum(axis, keepdims=keepdims) / total
    if not total.all():
        raise ZeroDivisionError("the weights add up to 0, so there is no average")
    return (mean, xp.broadcast_to(total, mean.shape).copy()[()]) if returned else mean


def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: Any = None,
) -> Array:
    """Give the covariances of the rows, or unless `rowvar` of the columns."""
    parts = arrays(m, *([] if y is None else [y]))
    if any(part.ndim > 2 for part in parts):
        raise ValueError("cov takes vectors and matrices")
    # As in NumPy, a `y` of one row is one variable either way.
    parts[1:] = [part[0] if part.ndim == 2 and len(part) == 1 else part for part in parts[1:]]
    parts = [part.reshape(1, part.size) if part.ndim < 2 else part if rowvar else part.T for part in parts]
    x = parts[0] if y is None else xp.concat(parts)
    x = x.astype(dtype or xp.result_type(x, default_float(x)), copy=False)
    ddof = int(not bias) if ddof is None else ddof
    counts, shares = (
        None if each is None else as_array(each, x).astype(x.dtype._real) for each in (fweights, aweights)
    )
    if counts is not None and (counts != counts.round()).any():
        raise TypeError("`fweights` are counts; pass whole numbers, or pass them as `aweights`")
    weights = shares if counts is None else counts if shares is None else counts * shares
    if weights is None:
        centred = weighted = x - x.mean(1, keepdims=True)
        freedom: Any = max(x.shape[1] - ddof, 0)
    else:
        if weights.shape != x.shape[1:] or (weights < 0).any():
            raise ValueError(f"the weights must be a vector of {x.shape[1]} numbers from 0 on")
        centred = x - average(x, 1, weights, keepdims=True)
        weighted, total = centred * weights, weights.sum()
        freedom = xp.maximum(total - (ddof if shares is None else ddof * (weights * shares).sum() / total), 0)
    return xp.divide(centred @ (weighted.T.conj() if x.dtype.kind == "c" else weighted.T), freedom).squeeze()


def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: Any = None) -> Array:
    """Give the correlation coefficients of the rows, or unless `rowvar` of the columns."""
    c = cov(x, y, rowvar, dtype=dtype)
    if c.ndim == 0:
        return c / c
    deviations = xp.sqrt(c.diagonal().real)
    c = c / deviations[:, None] / deviations
    for part in (c.real, c.imag) if c.dtype.kind == "c" else (c,):
        part.clip(-1, 1, part)
    return c


def _without_nan(a: Any, filler: Any) -> Array:
    x = as_array(a)
    return xp.where(xp.isnan(x), filler, x) if x.dtype.kind in "fc" else x


def nansum(a: Any, *args: Any, **keywords: Any) -> Array:
    """Do as `sum`, with NaN as 0."""
    return xp.sum(_without_nan(a, 0), *args, **keywords)


def nanprod(a: Any, *args: Any, **keywords: Any) -> Array:
    """Do as `prod`, with NaN as 1."""
    return xp.prod(_without_nan(a, 1), *args, **keywords)


def nancumsum(a: Any, axis: int | None = None, dtype: Any = None, out: Array | None = None) -> Array:
    """Do as `cumsum`, with NaN as 0."""
    return _without_nan(a, 0).cumsum(axis, dtype, out)


def nancumprod(a: Any, axis: int | None = None, dtype: Any = None, out: Array | None = None) -> Array:
    """Do as `cumprod`, with NaN as 1."""
    return _without_nan(a, 1).cumprod(axis, dtype, out)


def nanmax(
    a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
) -> Array:
    """Give the greatest element that is no NaN."""
    return elementwise.fmax.reduce(a, axis, None, out, keepdims, initial, where)


def nanmin(
    a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
) -> Array:
    """Give the least element that is no NaN."""
    return elementwise.fmin.reduce(a, axis, None, out, keepdims, initial, where)


def _with_numbers(a: Any, axis: int | None, filler: float) -> Array:
    x = as_array(a)
    if x.dtype.kind in "fc" and x.size and xp.isnan(x).all(axis).any():
        raise ValueError("a line has nothing but NaN, so no position in it is that of a number")
    return _without_nan(x, filler)


def nanargmax(a: Any, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """Give the position of the greatest element that is no NaN. It waits to check that there is one."""
    return _with_numbers(a, axis, -math.inf).argmax(axis, out, keepdims)


def nanargmin(a: Any, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """Give the position of the least element that is no NaN. It waits to check that there is one."""
    return _with_numbers(a, axis, math.inf).argmin(axis, out, keepdims)


def _numbers_in(x: Array, where: Any) -> Array:
    return ~xp.isnan(x) if where is True else xp.logical_and(~xp.isnan(x), where)


def nanmean(
    a: Any, axis: Axes = None, dtype: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    """Give the mean of the elements that are no NaN."""
    x = as_array(a)
    return deliver(masked_mean(x, _numbers_in(x, where), axis, dtype, keepdims), out)


def nanvar(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    correction: float = 0,
) -> Array:
    """Give the variance of the elements that are no NaN."""
    x = as_array(a)
    numbers = _numbers_in(x, where)
    return deliver(masked_variance(x, numbers, axis, dtype, ddof + correction, keepdims, without_freedom=math.nan), out)


def nanstd(a: Any, axis: Axes = None, dtype: Any = None, out: Any = None, *args: Any, **keywords: Any) -> Array:
    """Give the square root of `nanvar`."""
    return deliver(xp.sqrt(nanvar(a, axis, dtype, None, *args, **keywords)), out)
