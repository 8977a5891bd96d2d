// The prelude has memcpy and memset. The standard library's algorithms reach these through Clang's
// builtins, which call them by their C names.
#pragma once

__PK_BUILTIN void* memmove(void* to, const void* from, size_t size) { return __builtin_memmove(to, from, size); }

extern "C" {

__device__ inline int memcmp(const void* first, const void* second, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const int difference = static_cast<const uint8_t*>(first)[i] - static_cast<const uint8_t*>(second)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

__device__ inline void* memchr(const void* bytes, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    if (static_cast<const uint8_t*>(bytes)[i] == static_cast<uint8_t>(byte)) return (uint8_t*)bytes + i;
  }
  return nullptr;
}
}
