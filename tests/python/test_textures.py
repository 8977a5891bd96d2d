"""Textures and surfaces over arrays."""

import gc

import numpy as np
import pytest
from support import assert_same

import polykern as pk

SOURCE = """
struct Pair { int offset; cudaTextureObject_t texture; };

__global__ void flat(cudaTextureObject_t texture, const float2* at, float* out) {
  out[threadIdx.x] = tex2D<float>(texture, at[threadIdx.x].x, at[threadIdx.x].y);
}
__global__ void colour(cudaTextureObject_t texture, float x, int layer, float4* out) {
  *out = tex1DLayered<float4>(texture, x, layer);
}
__global__ void detail(cudaTextureObject_t texture, float level, float* out) {
  *out = tex2DLod<float>(texture, 0.5f, 0.5f, level);
}
__global__ void inside(Pair pair, int* out) { out[threadIdx.x] = tex1Dfetch<int>(pair.texture, pair.offset + threadIdx.x); }
__global__ void paint(cudaSurfaceObject_t surface, int y) { surf2Dwrite(7, surface, 4 * threadIdx.x, y); }
"""

IMAGE = np.arange(12, dtype=np.float32).reshape(3, 4) ** 2


@pytest.fixture(scope="module")
def kernels() -> pk.Module:
    return pk.compile(SOURCE)


def sample(kernels: pk.Module, texture: pk.Texture, points: list[tuple[float, float]]) -> list[float]:
    out = pk.zeros(len(points), dtype=pk.float32)
    kernels.flat(texture, pk.asarray(np.float32(points)), out, grid=1, block=len(points))
    return out.tolist()


def test_samplers(kernels: pk.Module) -> None:
    image = pk.asarray(IMAGE)
    assert sample(kernels, pk.Texture(image), [(1.5, 2.5), (9, -1)]) == [IMAGE[2, 1], IMAGE[0, 3]]
    assert sample(kernels, pk.Texture(image, filter="linear"), [(2, 1)]) == [IMAGE[:2, 1:3].mean()]
    edges = pk.Texture(image, address=["wrap", "border"], border=-3, normalized_coordinates=True)
    assert sample(kernels, edges, [(1.3, 0.5), (0.3, 1.5)]) == [IMAGE[1, 1], -3]


def test_a_texture_shares_a_view_and_keeps_it_alive(kernels: pk.Module) -> None:
    image = pk.asarray(IMAGE)
    texture = pk.Texture(image[::2, 1:3])
    image += 1
    del image
    gc.collect()
    pk.zeros((3, 4), dtype=pk.float32)
    assert sample(kernels, texture, [(0, 0), (9, 9)]) == [IMAGE[0, 1] + 1, IMAGE[2, 2] + 1]


def test_channels_layers_and_levels(kernels: pk.Module) -> None:
    colours = np.arange(24, dtype=np.uint8).reshape(2, 3, 4) * 10
    out = pk.zeros(4, dtype=pk.float32)
    texture = pk.Texture(pk.asarray(colours), channels=4, layered=True, normalized_values=True)
    kernels.colour(texture, 2.5, 1, out, grid=1, block=1)
    assert_same(out, colours[1, 2] / np.float32(255))

    levels = [pk.full((4 >> level, 4 >> level), 8.0 * level, dtype=pk.float16) for level in range(3)]
    kernels.detail(pk.Texture(levels, normalized_coordinates=True, level_filter="linear"), 1.25, out, grid=1, block=1)
    assert out[0].item() == 10


def test_a_texture_in_a_struct_and_a_graph(kernels: pk.Module) -> None:
    out = pk.zeros(4, dtype=pk.int32)
    graph = pk.Graph()
    graph.add_launch(kernels.inside, (1, pk.Texture(pk.asarray(np.int32([5, 6, 7])))), out, grid=1, block=4)
    gc.collect()
    graph.launch()
    assert out.tolist() == [6, 7, 0, 0]


def test_a_surface(kernels: pk.Module) -> None:
    image = pk.zeros((2, 3), dtype=pk.int32)
    with pk.Queue():
        kernels.paint(pk.Surface(image), 1, grid=1, block=2)
    assert image.tolist() == [[0, 0, 0], [7, 7, 0]]
    kernels.paint(pk.Surface(image), 2, grid=1, block=1)
    with pytest.raises(pk.KernelFaultError, match="outside a surface: byte 0 of row 2"):
        pk.wait()


def test_refusals(kernels: pk.Module) -> None:
    image = pk.asarray(IMAGE)
    for error, words, make in [
        (ValueError, "pass a copy", lambda: pk.Texture(image.T)),
        (ValueError, "pass a copy", lambda: pk.Texture(pk.broadcast_to(image[0], (2, 4)))),
        (ValueError, "read-only", lambda: pk.Surface(pk.broadcast_to(image[0], (2, 4)))),
        (ValueError, "as long as `channels`", lambda: pk.Texture(image, channels=2)),
        (ValueError, "half the sizes", lambda: pk.Texture([image, image], normalized_coordinates=True)),
        (ValueError, "normalised coordinates", lambda: pk.Texture(image, address="wrap")),
        (ValueError, "'nearest' or 'linear'", lambda: pk.Texture(image, filter="cubic")),
        (TypeError, "can't be filtered", lambda: pk.Texture(pk.astype(image, pk.int32), filter="linear")),
        (TypeError, "floats of 2 or 4", lambda: pk.Texture(pk.astype(image, pk.bfloat16))),
        (TypeError, "texture or surface", lambda: kernels.paint(pk.Surface(image), pk.Texture(image), grid=1, block=1)),
    ]:
        with pytest.raises(error, match=words):
            make()
