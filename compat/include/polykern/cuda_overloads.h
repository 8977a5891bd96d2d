// The C++ overloads of cuda_runtime.h. They are static, so that the linker never merges them with NVIDIA's, nor those
// of one default stream with those of the other.
#ifndef POLYKERN_CUDA_OVERLOADS_H
#define POLYKERN_CUDA_OVERLOADS_H

#define __PK_OVERLOAD static __inline__ cudaError_t

// ---- Pointers of any type ----

template <class T>
__PK_OVERLOAD cudaMalloc(T** pointer, size_t size) {
  return ::cudaMalloc((void**)(void*)pointer, size);
}

template <class T>
__PK_OVERLOAD cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)(void*)pointer, pitch, width, height);
}

template <class T>
__PK_OVERLOAD cudaMallocManaged(T** pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)(void*)pointer, size, flags);
}

template <class T>
__PK_OVERLOAD cudaHostAlloc(T** pointer, size_t size, unsigned flags) {
  return ::cudaHostAlloc((void**)(void*)pointer, size, flags);
}

template <class T>
__PK_OVERLOAD cudaMallocHost(T** pointer, size_t size, unsigned flags = 0) {
  return ::cudaHostAlloc((void**)(void*)pointer, size, flags);
}

template <class T>
__PK_OVERLOAD cudaHostGetDevicePointer(T** device_pointer, void* pointer, unsigned flags) {
  return ::cudaHostGetDevicePointer((void**)(void*)device_pointer, pointer, flags);
}

template <class T>
__PK_OVERLOAD cudaMallocAsync(T** pointer, size_t size, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)(void*)pointer, size, stream);
}

template <class T>
__PK_OVERLOAD cudaMallocFromPoolAsync(T** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)(void*)pointer, size, pool, stream);
}

template <class T>
__PK_OVERLOAD cudaMallocAsync(T** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)(void*)pointer, size, pool, stream);
}

template <class T>
__PK_OVERLOAD cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t size = 0,
                                       unsigned flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, size, flags);
}

__PK_OVERLOAD cudaEventCreate(cudaEvent_t* event, unsigned flags) { return ::cudaEventCreateWithFlags(event, flags); }

// ---- Variables by name ----

#define __PK_ADDRESS(symbol) ((const void*)__builtin_addressof(symbol))

template <class T>
__PK_OVERLOAD cudaMemcpyToSymbol(const T& symbol, const void* source, size_t size, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(__PK_ADDRESS(symbol), source, size, offset, kind);
}

template <class T>
__PK_OVERLOAD cudaMemcpyToSymbolAsync(const T& symbol, const void* source, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync(__PK_ADDRESS(symbol), source, size, offset, kind, stream);
}

template <class T>
__PK_OVERLOAD cudaMemcpyFromSymbol(void* destination, const T& symbol, size_t size, size_t offset = 0,
                                   cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(destination, __PK_ADDRESS(symbol), size, offset, kind);
}

template <class T>
__PK_OVERLOAD cudaMemcpyFromSymbolAsync(void* destination, const T& symbol, size_t size, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(destination, __PK_ADDRESS(symbol), size, offset, kind, stream);
}

template <class T>
__PK_OVERLOAD cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return ::cudaGetSymbolAddress(pointer, __PK_ADDRESS(symbol));
}

template <class T>
__PK_OVERLOAD cudaGetSymbolSize(size_t* size, const T& symbol) {
  return ::cudaGetSymbolSize(size, __PK_ADDRESS(symbol));
}

// ---- Kernels by name ----

template <class T>
__PK_OVERLOAD cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_size = 0,
                               cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared_size, stream);
}

template <class T>
__PK_OVERLOAD cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_size = 0,
                                          cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared_size, stream);
}

#if __cplusplus >= 201103L
template <class... Parameters, class... Arguments>
__PK_OVERLOAD cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                                 Arguments&&... arguments) {
  return [&](Parameters... converted) {
    void* addresses[] = {(void*)__PK_ADDRESS(converted)..., nullptr};
    return ::cudaLaunchKernelExC(config, (const void*)kernel, addresses);
  }(static_cast<Arguments&&>(arguments)...);
}
#endif

template <class T>
__PK_OVERLOAD cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}

template <class T>
__PK_OVERLOAD cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}

template <class T>
__PK_OVERLOAD cudaFuncSetCacheConfig(T* kernel, cudaFuncCache preference) {
  return ::cudaFuncSetCacheConfig((const void*)kernel, preference);
}

template <class T>
__PK_OVERLOAD cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig banks) {
  return ::cudaFuncSetSharedMemConfig((const void*)kernel, banks);
}

template <class T>
__PK_OVERLOAD cudaFuncGetName(const char** name, T* kernel) {
  return ::cudaFuncGetName(name, (const void*)kernel);
}

// ---- Occupancy ----

template <class T>
__PK_OVERLOAD cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel, int block_threads,
                                                                     size_t shared_size, unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel, block_threads,
                                                                  shared_size, flags);
}

template <class T>
__PK_OVERLOAD cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int block_threads,
                                                            size_t shared_size) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block_threads, shared_size);
}

template <class T>
__PK_OVERLOAD cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_size, T* kernel, int blocks, int block_threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(shared_size, (const void*)kernel, blocks, block_threads);
}

// Of the block sizes that keep the most threads resident, this takes the largest.
template <class SharedSize, class T>
__PK_OVERLOAD cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid_blocks, int* block_threads, T kernel,
                                                                      SharedSize shared_size_for, int limit = 0,
                                                                      unsigned flags = 0) {
  if (!grid_blocks || !block_threads || limit < 0) return cudaErrorInvalidValue;
  cudaFuncAttributes attributes;
  int device = 0;
  int multiprocessors = 0;
  cudaError_t error = ::cudaFuncGetAttributes(&attributes, (const void*)kernel);
  if (error == cudaSuccess) error = ::cudaGetDevice(&device);
  if (error == cudaSuccess) error = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  if (error != cudaSuccess) return error;
  if (limit == 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;

  int most_resident = *grid_blocks = *block_threads = 0;
  for (int threads = limit; threads > 0; threads = (threads - 1) / 32 * 32) {
    int blocks = 0;
    error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, (const void*)kernel, threads,
                                                                     (size_t)shared_size_for(threads), flags);
    if (error != cudaSuccess) return error;
    if (blocks * threads <= most_resident) continue;
    most_resident = blocks * threads;
    *grid_blocks = blocks * multiprocessors;
    *block_threads = threads;
  }
  return cudaSuccess;
}

template <class SharedSize, class T>
__PK_OVERLOAD cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* grid_blocks, int* block_threads, T kernel,
                                                             SharedSize shared_size_for, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_blocks, block_threads, kernel, shared_size_for,
                                                                 limit);
}

struct __pk_fixed_shared_size {
  size_t size;
  size_t operator()(int) const { return size; }
};

template <class T>
__PK_OVERLOAD cudaOccupancyMaxPotentialBlockSizeWithFlags(int* grid_blocks, int* block_threads, T kernel,
                                                          size_t shared_size = 0, int limit = 0, unsigned flags = 0) {
  const __pk_fixed_shared_size fixed = {shared_size};
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_blocks, block_threads, kernel, fixed, limit,
                                                                 flags);
}

template <class T>
__PK_OVERLOAD cudaOccupancyMaxPotentialBlockSize(int* grid_blocks, int* block_threads, T kernel, size_t shared_size = 0,
                                                 int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(grid_blocks, block_threads, kernel, shared_size, limit);
}

// ---- The forms that CUDA 12 and earlier have ----

static __inline__ cudaMemLocation __pk_location_of(int device) {
  const cudaMemLocation location = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                    device};
  return location;
}

__PK_OVERLOAD cudaMemPrefetchAsync(const void* pointer, size_t size, int device, cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(pointer, size, __pk_location_of(device), 0, stream);
}

__PK_OVERLOAD cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, int device) {
  return ::cudaMemAdvise(pointer, size, advice, __pk_location_of(device));
}

__PK_OVERLOAD cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphNode_t* error_node,
                                   char* log, size_t log_capacity) {
  if (error_node) *error_node = 0;
  if (log && log_capacity != 0) *log = '\0';
  return ::cudaGraphInstantiate(executable, graph, 0);
}

__PK_OVERLOAD cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* error_node,
                                  cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
  const cudaError_t error = ::cudaGraphExecUpdate(executable, graph, &info);
  if (error_node) *error_node = info.errorNode;
  if (result) *result = info.result;
  return error;
}

__PK_OVERLOAD cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                               size_t count, cudaGraphNodeParams* parameters) {
  return ::cudaGraphAddNode(node, graph, dependencies, 0, count, parameters);
}

__PK_OVERLOAD cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                       size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, 0, count);
}

__PK_OVERLOAD cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                          size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, 0, count);
}

__PK_OVERLOAD cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count) {
  return ::cudaGraphGetEdges(graph, from, to, 0, count);
}

__PK_OVERLOAD cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  return ::cudaGraphNodeGetDependencies(node, nodes, 0, count);
}

__PK_OVERLOAD cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  return ::cudaGraphNodeGetDependentNodes(node, nodes, 0, count);
}

#undef __PK_ADDRESS
#undef __PK_OVERLOAD

#endif
