/* The types of CUDA arrays and textures, with the values and layouts of CUDA 13. */
#ifndef POLYKERN_CUDA_TEXTURE_TYPES_H
#define POLYKERN_CUDA_TEXTURE_TYPES_H
#define __TEXTURE_TYPES_H__ /* keeps a toolkit's copy out */

#include "driver_types.h"

typedef const struct cudaArray* cudaArray_const_t;
typedef struct cudaMipmappedArray* cudaMipmappedArray_t;
typedef const struct cudaMipmappedArray* cudaMipmappedArray_const_t;
typedef unsigned long long cudaTextureObject_t;

#define cudaArrayDefault 0x00
#define cudaArrayLayered 0x01
#define cudaArraySurfaceLoadStore 0x02
#define cudaArrayCubemap 0x04
#define cudaArrayTextureGather 0x08

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat,
  cudaChannelFormatKindNone,
  cudaChannelFormatKindUnsignedNormalized8X1 = 5,
  cudaChannelFormatKindUnsignedNormalized8X2,
  cudaChannelFormatKindUnsignedNormalized8X4,
  cudaChannelFormatKindUnsignedNormalized16X1,
  cudaChannelFormatKindUnsignedNormalized16X2,
  cudaChannelFormatKindUnsignedNormalized16X4,
  cudaChannelFormatKindSignedNormalized8X1,
  cudaChannelFormatKindSignedNormalized8X2,
  cudaChannelFormatKindSignedNormalized8X4,
  cudaChannelFormatKindSignedNormalized16X1,
  cudaChannelFormatKindSignedNormalized16X2,
  cudaChannelFormatKindSignedNormalized16X4
};

/* Calls `each(kind, plain kind, bits, channels)` for the kinds that fix the whole format. */
#define __PK_NORMALIZED_SIZES(each, Sign)                                                               \
  each(cudaChannelFormatKind##Sign##Normalized8X1, cudaChannelFormatKind##Sign, 8, 1)                   \
      each(cudaChannelFormatKind##Sign##Normalized8X2, cudaChannelFormatKind##Sign, 8, 2)               \
          each(cudaChannelFormatKind##Sign##Normalized8X4, cudaChannelFormatKind##Sign, 8, 4)           \
              each(cudaChannelFormatKind##Sign##Normalized16X1, cudaChannelFormatKind##Sign, 16, 1)     \
                  each(cudaChannelFormatKind##Sign##Normalized16X2, cudaChannelFormatKind##Sign, 16, 2) \
                      each(cudaChannelFormatKind##Sign##Normalized16X4, cudaChannelFormatKind##Sign, 16, 4)
#define __PK_NORMALIZED_KINDS(each) __PK_NORMALIZED_SIZES(each, Unsigned) __PK_NORMALIZED_SIZES(each, Signed)

struct cudaChannelFormatDesc {
  int x, y, z, w;
  enum cudaChannelFormatKind f;
};

enum cudaResourceType {
  cudaResourceTypeArray,
  cudaResourceTypeMipmappedArray,
  cudaResourceTypeLinear,
  cudaResourceTypePitch2D
};

struct cudaResourceDesc { /* NOLINT(bugprone-tagged-union-member-count) */
  enum cudaResourceType resType;
  union {
    struct {
      cudaArray_t array;
    } array;
    struct {
      cudaMipmappedArray_t mipmap;
    } mipmap;
    struct {
      void* devPtr;
      struct cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      struct cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
    struct {
      int reserved[32];
    } reserved;
  } res;
  unsigned flags;
};

/* Calls `each(name, kind, bits)` for each family of formats, in the order of their values. */
#define __PK_VIEW_FORMATS(each)                                                                                       \
  each(UnsignedChar, Unsigned, 8) each(SignedChar, Signed, 8) each(UnsignedShort, Unsigned, 16)                       \
      each(SignedShort, Signed, 16) each(UnsignedInt, Unsigned, 32) each(SignedInt, Signed, 32) each(Half, Float, 16) \
          each(Float, Float, 32)

#define __PK_VIEW_FORMAT(name, kind, bits) \
  , cudaResViewFormat##name##1, cudaResViewFormat##name##2, cudaResViewFormat##name##4
enum cudaResourceViewFormat { cudaResViewFormatNone __PK_VIEW_FORMATS(__PK_VIEW_FORMAT) };
#undef __PK_VIEW_FORMAT

struct cudaResourceViewDesc {
  enum cudaResourceViewFormat format;
  size_t width, height, depth;
  unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
  unsigned reserved[16];
};

enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };

struct cudaTextureDesc {
  enum cudaTextureAddressMode addressMode[3];
  enum cudaTextureFilterMode filterMode;
  enum cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  enum cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, seamlessCubemap;
};

#endif
