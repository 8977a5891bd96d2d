/* Writes the plate of examples/halo to standard output, computed whole on the host. */
#include <stdio.h>

enum { rows = 101, columns = 200, steps = 60 };

static float plates[2][rows + 2][columns + 2];

int main(void) {
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) plates[0][y + 1][x + 1] = ((x ^ y) & 16) != 0 ? 100 : 0;
  }
  for (int step = 0; step < steps; ++step) {
    float (*before)[columns + 2] = plates[step % 2];
    for (int y = 1; y <= rows; ++y) {
      for (int x = 1; x <= columns; ++x) {
        const float across = before[y][x - 1] + before[y][x + 1], down = before[y - 1][x] + before[y + 1][x];
        plates[1 - step % 2][y][x] = (across + down) / 4;
      }
    }
  }
  for (int y = 1; y <= rows; ++y) fwrite(&plates[steps % 2][y][1], sizeof(float), columns, stdout);
  return 0;
}
