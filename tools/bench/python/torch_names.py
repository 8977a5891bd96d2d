"""PyTorch under NumPy's names. Most of its functions take `axis` and `keepdims` as they are."""

from typing import Any

import torch
from torch import *

fft = torch.fft
linalg = torch.linalg
max = torch.amax
min = torch.amin


def maximum(x: Any, y: Any) -> Any:
    """Take a number as well as a tensor."""
    return torch.clamp(x, min=y)


def minimum(x: Any, y: Any) -> Any:
    """Take a number as well as a tensor."""
    return torch.clamp(x, max=y)


def roll(x: Any, shift: int, axis: int) -> Any:
    """PyTorch calls the axis `dims`."""
    return torch.roll(x, shift, axis)
