"""Cooperative launches."""

import pytest

import polykern as pk

SOURCE = """
#include <cooperative_groups.h>
__global__ void reverse(int* values, int* spare, unsigned count) {
  const auto grid = cooperative_groups::this_grid();
  for (unsigned i = grid.thread_rank(); i < count; i += grid.size()) spare[i] = values[i];
  grid.sync();
  for (unsigned i = grid.thread_rank(); i < count; i += grid.size()) values[i] = spare[count - 1 - i];
}"""


def test_a_cooperative_launch_syncs_its_grid() -> None:
    reverse = pk.compile(SOURCE).reverse
    blocks = reverse.cooperative_blocks(64)
    values, spare = pk.arange(1000, dtype=pk.int32), pk.empty(1000, dtype=pk.int32)
    reverse(values, spare, 1000, grid=blocks, block=64, cooperative=True)
    assert values.tolist() == list(range(999, -1, -1))
    with pytest.raises(ValueError, match="at once"):
        reverse(values, spare, 1000, grid=blocks + 1, block=64, cooperative=True)
    with pytest.raises(TypeError, match="True or False"):
        reverse(values, spare, 1000, grid=1, block=64, cooperative="yes")  # type: ignore[arg-type]
