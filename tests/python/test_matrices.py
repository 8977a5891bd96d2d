"""A device's matrix units."""

import polykern as pk


def test_a_device_lists_its_matrix_shapes():
    assert pk.Device("cpu").matrix_shapes == []
    device = pk.Device()
    if device.backend == "cuda":
        assert (16, 16, 16, "float16", "float32") in device.matrix_shapes
    if device.name.startswith("llvmpipe"):
        assert (8, 8, 8, "int8", "int32") in device.matrix_shapes
