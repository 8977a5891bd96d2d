/* Textures and surfaces over buffers, for CUDA's texture and surface functions in kernels. C99. The rules at the top
 * of polykern.h hold here too. */
#ifndef POLYKERN_TEXTURE_H
#define POLYKERN_TEXTURE_H

#include <polykern/polykern.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A texture or a surface. It keeps its buffers alive, and sees what is written to them between launches. */
typedef struct pk_texture_t* pk_texture;

/* Frozen. Where one level's texels lie. A pitch is the distance from the start of one row or layer to that of the
 * next; 0 means that there is no gap. The address and the pitches are multiples of a texel's size. */
typedef struct pk_texture_level {
  pk_buffer buffer;
  uint64_t offset;
  uint64_t row_pitch;
  uint64_t layer_pitch;
} pk_texture_level;

enum {
  PK_TEXTURE_LAYERED = 1 << 0, /* `depth` counts layers, of which all levels have as many */
  PK_TEXTURE_CUBEMAP = 1 << 1, /* the same for square faces, 6 of which make a cube: +x, -x, +y, -y, +z, -z */
  PK_TEXTURE_RAW = 1 << 2      /* as for pk_launch_raw, the caller orders the buffers' use and keeps them alive */
};

typedef struct pk_texture_layout {
  uint64_t struct_size;
  uint64_t flags;         /* PK_TEXTURE_* */
  uint32_t channel_kind;  /* PK_TYPE_INT, PK_TYPE_UINT or PK_TYPE_FLOAT */
  uint32_t channel_size;  /* 1, 2 or 4; a float has 2 or 4 */
  uint32_t channel_count; /* 1, 2 or 4 */

  /* In texels; set unused dimensions to 1. Each is at most 2^20, but a single row may have 2^31 - 1 texels for a
   * sampler that neither filters nor has normalised coordinates. With a size of 0, fetches give zeros. */
  uint32_t width;
  uint32_t height;
  uint32_t depth;

  /* Each level after the first has half the sizes of the one before, rounded down but at least 1. */
  const pk_texture_level* levels;
  uint64_t level_count;
} pk_texture_layout;

/* What lies outside a texture. Wrapping and mirroring need normalised coordinates. */
enum { PK_ADDRESS_CLAMP = 0, PK_ADDRESS_WRAP = 1, PK_ADDRESS_MIRROR = 2, PK_ADDRESS_BORDER = 3 };

enum {
  PK_SAMPLER_LINEAR = 1 << 0,                 /* blends neighbouring texels, which are floats or normalised */
  PK_SAMPLER_NORMALIZED_COORDINATES = 1 << 1, /* from 0 to 1; several levels need them, and cubemaps have them */
  PK_SAMPLER_NORMALIZED_VALUES = 1 << 2,      /* integers of 1 or 2 bytes are read as floats from 0 or -1 to 1 */
  PK_SAMPLER_SRGB = 1 << 3,                   /* decodes normalised unsigned bytes, but not the last of several */
  PK_SAMPLER_LINEAR_LEVELS = 1 << 4,          /* blends the two nearest levels, on the terms of PK_SAMPLER_LINEAR */
  PK_SAMPLER_CLAMP_LEVELS = 1 << 5,           /* `min_level` and `max_level` apply */
  PK_SAMPLER_SEAMLESS = 1 << 6                /* a cubemap's filter reaches into the neighbouring faces */
};

typedef struct pk_sampler {
  uint64_t struct_size;
  uint64_t flags;            /* PK_SAMPLER_* */
  uint32_t address_modes[3]; /* PK_ADDRESS_*, for x, y and z */
  uint32_t max_anisotropy;   /* up to 16 fetches along the longer gradient, on the terms of PK_SAMPLER_LINEAR */
  double border[4];          /* as a fetch gives it; it is rounded to what a texel can hold */
  float level_bias;
  float min_level;
  float max_level;
  uint32_t reserved;
} pk_sampler;

/* A null `sampler` means nearest texels, with clamped coordinates that count texels. Both calls wait until any queue
 * can use the result. */
PK_API pk_status pk_texture_create(const pk_texture_layout* layout, const pk_sampler* sampler, pk_texture* texture);

/* It has one level, and kernels may write it. */
PK_API pk_status pk_texture_create_surface(const pk_texture_layout* layout, pk_texture* surface);

/* The cudaTextureObject_t or cudaSurfaceObject_t that kernels see. As an argument, or in a struct that is one, it
 * counts as the texture's buffers. Where a kernel finds it in memory, order that use between queues yourself, and keep
 * the handle until the launch is enqueued. */
PK_API pk_status pk_texture_get_object(pk_texture texture, uint64_t* object);
PK_API pk_status pk_texture_release(pk_texture texture);

/* A kind of pk_arg, whose value is the handle. */
enum { PK_ARG_TEXTURE = 8 };

PK_API pk_arg pk_arg_texture(pk_texture texture);

#ifdef __cplusplus
}
#endif

#endif
