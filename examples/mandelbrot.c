/* Draws the Mandelbrot set on the device that POLYKERN_BACKEND names, and times the kernel.
 *
 *   mandelbrot [IMAGE.ppm] */
#include <polykern/polykern.h>
#include <stdio.h>
#include <stdlib.h>

enum { width = 1000, height = 800, tile = 16, max_steps = 1000 };
static const float pixel_size = 3.0f / width;

static const char* const source =
    "struct Colour { unsigned char red, green, blue; };\n"
    "\n"
    "__global__ void mandelbrot(Colour* image, int width, int height, float pixel_size, int max_steps) {\n"
    "  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "  if (column >= width || row >= height) return;\n"
    "  float real = (column - 0.73f * width) * pixel_size, imaginary = (row - 0.5f * height) * pixel_size;\n"
    "  float x = 0, y = 0;\n"
    "  int steps = 0;\n"
    "  for (; steps < max_steps && x * x + y * y <= 4; ++steps) {\n"
    "    float next_x = x * x - y * y + real;\n"
    "    y = 2 * x * y + imaginary;\n"
    "    x = next_x;\n"
    "  }\n"
    "  auto glow = [=](int scale) { return (unsigned char)(steps == max_steps ? 0 : 255 * steps / (steps + scale)); "
    "};\n"
    "  image[row * width + column] = {glow(40), glow(16), glow(4)};\n"
    "}\n";

static unsigned char image[height][width][3];

static void check(pk_status status) {
  if (status == PK_OK) return;
  fprintf(stderr, "mandelbrot: %s\n", pk_status_message(status));
  exit(EXIT_FAILURE);
}

/* Fills `image` and returns the kernel's time in seconds. */
static double render(pk_device device) {
  pk_module module;
  pk_kernel kernel;
  pk_queue queue;
  pk_buffer pixels;
  check(pk_module_from_source(device, source, NULL, &module));
  check(pk_module_get_kernel(module, "mandelbrot", &kernel));
  check(pk_queue_create(device, &queue));
  check(pk_buffer_create(device, PK_MEMORY_DEVICE, sizeof image, &pixels));

  const pk_launch_config config = {.struct_size = sizeof config,
                                   .grid = {(width + tile - 1) / tile, (height + tile - 1) / tile, 1},
                                   .block = {tile, tile, 1}};
  const pk_arg args[] = {pk_arg_buffer(pixels), pk_arg_i32(width), pk_arg_i32(height), pk_arg_f32(pixel_size),
                         pk_arg_i32(max_steps)};
  /* A driver may finish compiling at the first launch, so time the second. */
  check(pk_launch(queue, kernel, &config, args, 5));
  pk_event start, end;
  check(pk_event_record(queue, &start));
  check(pk_launch(queue, kernel, &config, args, 5));
  check(pk_event_record(queue, &end));
  check(pk_buffer_read(queue, pixels, 0, image, sizeof image));
  double seconds;
  check(pk_event_elapsed(start, end, &seconds));

  pk_event_release(end);
  pk_event_release(start);
  pk_buffer_release(pixels);
  pk_queue_release(queue);
  pk_kernel_release(kernel);
  pk_module_release(module);
  return seconds;
}

static int is_inside(int row, int column) { return image[row][column][2] == 0; }

static void print_preview(void) {
  for (int row = 40; row < height; row += 30) {
    for (int column = 0; column < width; column += 14) {
      putchar(is_inside(row, column) ? '#' : "  .:+"[image[row][column][1] * 5 / 256]);
    }
    putchar('\n');
  }
}

static double area(void) {
  long inside = 0;
  for (int i = 0; i < width * height; ++i) inside += is_inside(i / width, i % width);
  return (double)inside * pixel_size * pixel_size;
}

static void save(const char* path) {
  FILE* file = fopen(path, "wb");
  if (file == NULL || fprintf(file, "P6\n%d %d\n255\n", width, height) < 0 ||
      fwrite(image, sizeof image, 1, file) != 1 || fclose(file) != 0) {
    perror(path);
    exit(EXIT_FAILURE);
  }
}

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "mandelbrot.ppm";
  pk_device device;
  pk_device_info info = {.struct_size = sizeof info};
  check(pk_device_open(NULL, &device));
  check(pk_device_get_info(device, &info));

  const double seconds = render(device);
  save(path);
  print_preview();
  printf("Wrote %s, %d x %d pixels. The set's area is about %.2f.\n", path, width, height, area());
  printf("The kernel took %.2f ms on %s (%s).\n", seconds * 1e3, info.name, info.backend);
  pk_device_release(device);
  return EXIT_SUCCESS;
}
