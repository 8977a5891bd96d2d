// The kinds of memory, copies, fills and pointer attributes.
#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "check.h"

struct Link {
  Link* next;
  int value;
};

__global__ void sum_list(const Link* link, int* sum) {
  for (*sum = 0; link != nullptr; link = link->next) *sum += link->value;
}

__global__ void copy_through_table(int* const* table, int* result) { *result = *table[0]; }

cudaPointerAttributes attributes_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes;
}

void test_linear_copies() {
  constexpr size_t count = 300000;
  constexpr size_t size = count * sizeof(int);
  std::vector<int> values(count), copied(count);
  std::iota(values.begin(), values.end(), 0);
  int* first = device_array<int>(count);
  int* second = device_array<int>(count);
  EQUAL(reinterpret_cast<size_t>(first) % 256, 0);
  OK(cudaMemcpy(first, values.data(), size, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(second + 1, first, size - sizeof(int), cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(copied.data(), second, size, cudaMemcpyDefault));
  HOLDS(std::equal(copied.begin() + 1, copied.end(), values.begin()));
  OK(cudaMemcpy(copied.data(), values.data(), size, cudaMemcpyHostToHost));
  HOLDS(copied == values);
  OK(cudaMemset(reinterpret_cast<char*>(first) + 1, 0x1234, 2));
  EQUAL(value_at(first), 0x343400);
  OK(cudaFree(first));
  OK(cudaFree(second));
}

void test_bad_input() {
  char host[2048] = {};
  void* pointer = host;
  OK(cudaMalloc(&pointer, 0));
  HOLDS(pointer == nullptr);
  OK(cudaMallocManaged(&pointer, 0));
  OK(cudaFree(nullptr));
  OK(cudaFreeHost(nullptr));
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  OK(cudaMemset(nullptr, 0, 0));
  FAILS(cudaMalloc(nullptr, 4), cudaErrorInvalidValue);
  FAILS(cudaMalloc(&pointer, size_t{1} << 60), cudaErrorMemoryAllocation);
  FAILS(cudaMalloc(&pointer, ~size_t{0}), cudaErrorMemoryAllocation);
  FAILS(cudaMallocManaged(&pointer, 4, 0), cudaErrorInvalidValue);
  FAILS(cudaHostAlloc(&pointer, 4, 0x100), cudaErrorInvalidValue);

  char* memory = device_array<char>(1024);
  FAILS(cudaMemcpy(memory, host, 1025, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(host, memory + 1000, 25, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  FAILS(cudaMemset(memory + 1, 0, 1024), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(host, memory, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(memory, host, 4, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(memory, host, 4, static_cast<cudaMemcpyKind>(7)), cudaErrorInvalidMemcpyDirection);
  FAILS(cudaMemcpy(memory, nullptr, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  OK(cudaMemcpy(memory, memory + 512, 4, cudaMemcpyHostToDevice));
  FAILS(cudaMemset(host, 0, 4), cudaErrorInvalidValue);
  FAILS(cudaFree(host), cudaErrorInvalidValue);
  FAILS(cudaFree(memory + 256), cudaErrorInvalidValue);
  FAILS(cudaFreeHost(memory), cudaErrorInvalidValue);
  OK(cudaFree(memory));
  FAILS(cudaFree(memory), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(memory, host, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(host, memory, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EQUAL(attributes_of(memory).type, cudaMemoryTypeUnregistered);
}

void test_rows() {
  char* image = nullptr;
  size_t pitch = 0;
  OK(cudaMallocPitch(&image, &pitch, 5, 3));
  EQUAL(pitch, 512);
  OK(cudaMemset(image, '.', 3 * pitch));
  OK(cudaMemcpy2D(image + 1, pitch, "ab-cd-ef", 3, 2, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(image + pitch + 3, pitch, '#', 1, 2));
  OK(cudaMemcpy2DAsync(image + 4, pitch, image + 1, pitch, 1, 3, cudaMemcpyDeviceToDevice));
  char text[] = "?????|?????|?????";
  OK(cudaMemcpy2D(text, 6, image, pitch, 5, 3, cudaMemcpyDeviceToHost));
  HOLDS(std::string(text) == ".ab.a|.cd#c|.ef#e");
  FAILS(cudaMemcpy2D(text, 4, image, pitch, 5, 3, cudaMemcpyDeviceToHost), cudaErrorInvalidPitchValue);
  FAILS(cudaMemcpy2D(image, pitch, text, 4, 4, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemset2D(image, 4, 0, 5, 2), cudaErrorInvalidValue);
  OK(cudaFree(image));
}

void test_boxes() {
  unsigned char source[4][5][6], result[4][5][6];
  std::iota(&source[0][0][0], &source[0][0][0] + sizeof source, 0);
  const cudaExtent whole = make_cudaExtent(6, 5, 4);
  cudaPitchedPtr volume{};
  OK(cudaMalloc3D(&volume, whole));
  OK(cudaMemset3D(volume, 200, whole));

  cudaMemcpy3DParms up{};
  up.srcPtr = make_cudaPitchedPtr(source, 6, 6, 5);
  up.srcPos = make_cudaPos(1, 2, 0);
  up.dstPtr = volume;
  up.dstPos = make_cudaPos(2, 1, 1);
  up.extent = make_cudaExtent(3, 2, 3);
  up.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3DAsync(&up));
  cudaMemcpy3DParms down{};
  down.srcPtr = volume;
  down.dstPtr = make_cudaPitchedPtr(result, 6, 6, 5);
  down.extent = whole;
  down.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&down));

  int wrong = 0;
  for (int index = 0; index < 120; ++index) {
    const int x = index % 6, y = index / 6 % 5, z = index / 30;
    const bool is_inside = x >= 2 && x < 5 && y >= 1 && y < 3 && z >= 1;
    wrong += result[z][y][x] != (is_inside ? source[z - 1][y + 1][x - 1] : 200);
  }
  EQUAL(wrong, 0);
  up.dstPos.z = 2;
  FAILS(cudaMemcpy3D(&up), cudaErrorInvalidValue);
  FAILS(cudaMemcpy3D(nullptr), cudaErrorInvalidValue);
  OK(cudaFree(volume.ptr));
}

// The kernel follows pointers that the host stored.
void test_list_in(Link* links, cudaMemoryType type) {
  for (int index = 0; index < 4; ++index) links[index] = {index < 2 ? &links[index + 1] : nullptr, index + 1};
  sum_list<<<1, 1>>>(links, &links[3].value);
  OK(cudaDeviceSynchronize());
  EQUAL(links[3].value, 6);
  const cudaPointerAttributes attributes = attributes_of(links + 1);
  EQUAL(attributes.type, type);
  HOLDS(attributes.hostPointer == links + 1 && attributes.devicePointer == links + 1);
}

void test_pinned_and_managed() {
  Link* links = nullptr;
  OK(cudaMallocHost(&links, 4 * sizeof(Link)));
  test_list_in(links, cudaMemoryTypeHost);
  Link* mapped = nullptr;
  OK(cudaHostGetDevicePointer(&mapped, links + 2, 0));
  HOLDS(mapped == links + 2);
  delay(nullptr);
  OK(cudaMemset(links, 0, 4 * sizeof(Link)));
  EQUAL(links[3].value, 0);
  FAILS(cudaFree(links), cudaErrorInvalidValue);
  OK(cudaFreeHost(links));
  FAILS(cudaFreeHost(links), cudaErrorInvalidValue);

  OK(cudaMallocManaged(&links, 4 * sizeof(Link)));
  const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
  OK(cudaMemAdvise(links, sizeof(Link), cudaMemAdviseSetPreferredLocation, device));
  OK(cudaMemPrefetchAsync(links, sizeof(Link), device, 0));
  OK(cudaDeviceSynchronize());
  test_list_in(links, cudaMemoryTypeManaged);
  OK(cudaFree(links));

  int local = 0;
  EQUAL(attributes_of(&local).type, cudaMemoryTypeUnregistered);
  EQUAL(attributes_of(&local).device, cudaInvalidDeviceId);
  HOLDS(attributes_of(&local).hostPointer == &local);
  FAILS(cudaHostGetDevicePointer(&mapped, &local, 0), cudaErrorInvalidValue);
  int* memory = device_array<int>(4);
  EQUAL(attributes_of(memory + 3).type, cudaMemoryTypeDevice);
  HOLDS(attributes_of(memory + 3).devicePointer == memory + 3 && attributes_of(memory).hostPointer == nullptr);
  FAILS(cudaMemPrefetchAsync(memory, 4, device, 0), cudaErrorInvalidValue);
  OK(cudaFree(memory));
}

void test_registered() {
  std::vector<int> values(5000, 4);
  int is_supported = 0;
  OK(cudaDeviceGetAttribute(&is_supported, cudaDevAttrHostRegisterSupported, 0));
  if (!is_supported) {
    FAILS(cudaHostRegister(values.data(), 20000, 0), cudaErrorNotSupported);
    return;
  }
  OK(cudaHostRegister(values.data(), 20000, cudaHostRegisterMapped));
  FAILS(cudaHostRegister(values.data() + 1, 4, 0), cudaErrorHostMemoryAlreadyRegistered);
  EQUAL(attributes_of(&values[7]).type, cudaMemoryTypeHost);
  int* mapped = nullptr;
  OK(cudaHostGetDevicePointer(&mapped, &values[7], 0));
  append_digit<<<1, 1>>>(mapped, 2);
  OK(cudaMemcpyAsync(&values[8], mapped, sizeof(int), cudaMemcpyDeviceToHost));
  OK(cudaDeviceSynchronize());
  EQUAL(values[7] + values[8], 84);
  OK(cudaHostUnregister(values.data()));
  FAILS(cudaHostUnregister(values.data()), cudaErrorHostMemoryNotRegistered);
}

void test_free_waits_for_other_streams() {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  int* hidden = device_array<int>(1 << 18);
  int** table = device_array<int*>(1);
  int* result = nullptr;
  OK(cudaMallocHost(&result, sizeof(int)));
  OK(cudaMemcpy(table, &hidden, sizeof hidden, cudaMemcpyHostToDevice));
  copy_through_table<<<1, 1>>>(table, result);
  append_digit<<<1, 1>>>(hidden, 7);
  OK(cudaDeviceSynchronize());

  delay(stream);
  copy_through_table<<<1, 1, 0, stream>>>(table, result);
  OK(cudaFree(hidden));
  EQUAL(*result, 7);
  OK(cudaStreamQuery(stream));
  OK(cudaStreamDestroy(stream));
}

void test_stream_ordered() {
  cudaStream_t first = nullptr, second = nullptr;
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreate(&second));
  cudaMemPool_t pool = nullptr;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  unsigned long long number = ~0ULL;
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &number));
  int* result = device_array<int>(1);

  // The second stream must not get the memory while the first still needs it.
  int *early = nullptr, *late = nullptr;
  OK(cudaMallocAsync(&early, 4096, first));
  OK(cudaMemsetAsync(early, 1, 4096, first));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &number));
  EQUAL(number, 4096);
  delay(first);
  OK(cudaMemcpyAsync(result, early, sizeof(int), cudaMemcpyDeviceToDevice, first));
  OK(cudaFreeAsync(early, first));
  OK(cudaMallocAsync(&late, 4096, second));
  OK(cudaMemsetAsync(late, 2, 4096, second));
  EQUAL(value_at(result), 0x01010101);
  OK(cudaFree(late));
  OK(cudaDeviceSynchronize());
#ifdef POLYKERN_CUDA_RUNTIME_H
  // NVIDIA's runtime still counts 4096 bytes here.
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &number));
  EQUAL(number, 0);
#endif
  const cudaMemAccessDesc own{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  OK(cudaMemPoolSetAccess(pool, &own, 1));
  OK(cudaMemPoolTrimTo(pool, 0));
  FAILS(cudaMemPoolDestroy(pool), cudaErrorInvalidValue);
}

int main() {
  test_linear_copies();
  test_rows();
  test_boxes();
  test_pinned_and_managed();
  test_registered();
  test_free_waits_for_other_streams();
  test_stream_ordered();
  test_bad_input();
  return finish();
}
