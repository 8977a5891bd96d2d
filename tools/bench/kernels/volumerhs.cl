// The twin of volumerhs.cu.
__kernel void volumerhs(__global float* rhs, __global const float* state,
                        __global const float* geometry, __global const float* derivative) {
  enum { side = 5, nodes = 125, fields = 5 };
  const float gravity = 9.81f;
  __local float d[side][side];
  __local float along_i[fields][side][side];
  __local float along_j[fields][side][side];
  const int i = get_local_id(0), j = get_local_id(1);
  const long element = get_group_id(0);
  rhs += element * fields * nodes + j * side + i;
  state += element * fields * nodes + j * side + i;
  geometry += element * 14 * nodes + j * side + i;

  d[j][i] = derivative[j * side + i];
  float sums[fields][side] = {{0}};
#pragma unroll
  for (int k = 0; k < side; ++k) {
    barrier(CLK_LOCAL_MEM_FENCE);
    __global const float* const metric = geometry + k * side * side;
    const float mass = metric[9 * nodes];
    float q[fields];
    for (int field = 0; field < fields; ++field) q[field] = state[field * nodes + k * side * side];
    const float inverse_density = 1 / q[0];
    const float kinetic = 0.5f * inverse_density * (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    const float pressure = 0.4f * (q[4] - kinetic - q[0] * gravity * metric[13 * nodes]);

#pragma unroll
    for (int field = 0; field < fields; ++field) {
      float projected[3] = {0};
      for (int axis = 0; axis < 3; ++axis) {
        float flux = q[1 + axis];
        if (field != 0) flux *= inverse_density * (field == 4 ? q[4] + pressure : q[field]);
        if (field == 1 + axis) flux += pressure;
        for (int direction = 0; direction < 3; ++direction) {
          projected[direction] += metric[(3 * axis + direction) * nodes] * flux;
        }
      }
      along_i[field][j][i] = mass * projected[0];
      along_j[field][j][i] = mass * projected[1];
      for (int n = 0; n < side; ++n) sums[field][n] += d[k][n] * (mass * projected[2]);
    }
    sums[3][k] -= mass * q[0] * gravity;
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
    for (int field = 0; field < fields; ++field) {
      for (int n = 0; n < side; ++n) {
        sums[field][k] += d[n][i] * along_i[field][j][n];
        sums[field][k] += d[n][j] * along_j[field][n][i];
      }
    }
  }

#pragma unroll
  for (int k = 0; k < side; ++k) {
    const float inverse_mass = geometry[10 * nodes + k * side * side];
    for (int field = 0; field < fields; ++field) rhs[field * nodes + k * side * side] += inverse_mass * sums[field][k];
  }
}
