/* Makers of cudaChannelFormatDesc for C++. They are static for the reason that polykern/cuda_overloads.h gives. */
#ifndef POLYKERN_CUDA_CHANNEL_DESCRIPTOR_H
#define POLYKERN_CUDA_CHANNEL_DESCRIPTOR_H
#define __CHANNEL_DESCRIPTOR_H__ /* keeps a toolkit's copy out */

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

#define __PK_CHANNELS(kind, bits, count) \
  ::cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, kind)

template <class T>
static __inline__ cudaChannelFormatDesc cudaCreateChannelDesc() {
  return __PK_CHANNELS(cudaChannelFormatKindNone, 0, 1);
}

template <cudaChannelFormatKind kind>
static __inline__ cudaChannelFormatDesc cudaCreateChannelDesc() {
#define __PK_OF_KIND(name, plain, bits, count) \
  if (kind == name) return __PK_CHANNELS(kind, bits, count);
  __PK_NORMALIZED_KINDS(__PK_OF_KIND)
#undef __PK_OF_KIND
  return __PK_CHANNELS(cudaChannelFormatKindNone, 0, 1);
}

#define __PK_OF_TYPE(T, kind, count)                                                        \
  template <>                                                                               \
  __inline__ __attribute__((unused)) cudaChannelFormatDesc cudaCreateChannelDesc<T>() {     \
    return __PK_CHANNELS(cudaChannelFormatKind##kind, (int)(8 * sizeof(T) / count), count); \
  }
#define __PK_OF_FAMILY(T, name, kind) \
  __PK_OF_TYPE(T, kind, 1) __PK_OF_TYPE(name##1, kind, 1) __PK_OF_TYPE(name##2, kind, 2) __PK_OF_TYPE(name##4, kind, 4)

#ifdef __CHAR_UNSIGNED__
__PK_OF_TYPE(char, Unsigned, 1)
#else
__PK_OF_TYPE(char, Signed, 1)
#endif
__PK_OF_FAMILY(signed char, char, Signed)
__PK_OF_FAMILY(unsigned char, uchar, Unsigned)
__PK_OF_FAMILY(short, short, Signed)
__PK_OF_FAMILY(unsigned short, ushort, Unsigned)
__PK_OF_FAMILY(int, int, Signed)
__PK_OF_FAMILY(unsigned, uint, Unsigned)
__PK_OF_FAMILY(float, float, Float)

#define __PK_OF_HALVES(name, count) \
  static __inline__ cudaChannelFormatDesc name() { return __PK_CHANNELS(cudaChannelFormatKindFloat, 16, count); }

__PK_OF_HALVES(cudaCreateChannelDescHalf, 1)
__PK_OF_HALVES(cudaCreateChannelDescHalf1, 1)
__PK_OF_HALVES(cudaCreateChannelDescHalf2, 2)
__PK_OF_HALVES(cudaCreateChannelDescHalf4, 4)

#undef __PK_OF_HALVES
#undef __PK_OF_FAMILY
#undef __PK_OF_TYPE
#undef __PK_CHANNELS
}
#endif

#endif
