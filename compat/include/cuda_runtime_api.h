/* The CUDA runtime API, for C and C++. A call that Polykern does not provide is not declared.
 *
 * Each function's symbol has the prefix pk_, so that NVIDIA's runtime can live in the same process. */
#ifndef POLYKERN_CUDA_RUNTIME_API_H
#define POLYKERN_CUDA_RUNTIME_API_H

#include "builtin_types.h"

#define CUDART_VERSION 13000

/* Programs test this to learn whether the runtime's functions are declared. */
#define __CUDA_RUNTIME_API_H__

/* Outside .cu files, Thrust would go on from cuda_fp16.h to an installed toolkit's cuda_fp8.h. */
#if !defined(__CUDA__) && !defined(CCCL_DISABLE_FP16_SUPPORT)
#define CCCL_DISABLE_FP16_SUPPORT
#endif

#define __PK_SYMBOL(symbol) __asm__("pk_" symbol) __attribute__((visibility("default")))
#define __PK_CALL(name, ...) cudaError_t name(__VA_ARGS__) __PK_SYMBOL(#name)

/* For a call that may use the default stream. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __PK_STREAM_CALL(name, ...) cudaError_t name(__VA_ARGS__) __PK_SYMBOL(#name "_ptsz")
#else
#define __PK_STREAM_CALL(name, ...) cudaError_t name(__VA_ARGS__) __PK_SYMBOL(#name)
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __PK_NULL nullptr
#else
#define __PK_NULL 0
#endif

#ifdef __cplusplus
#define __PK_OR(value) = value
extern "C" {
#else
#define __PK_OR(value)
#endif

/* ---- Errors and versions ---- */

__PK_CALL(cudaGetLastError, void);
__PK_CALL(cudaPeekAtLastError, void);
const char* cudaGetErrorName(cudaError_t error) __PK_SYMBOL("cudaGetErrorName");
const char* cudaGetErrorString(cudaError_t error) __PK_SYMBOL("cudaGetErrorString");
__PK_CALL(cudaDriverGetVersion, int* version);
__PK_CALL(cudaRuntimeGetVersion, int* version);

/* ---- Devices ---- */

__PK_CALL(cudaGetDeviceCount, int* count);
__PK_CALL(cudaGetDevice, int* device);
__PK_CALL(cudaSetDevice, int device);
__PK_CALL(cudaInitDevice, int device, unsigned device_flags, unsigned flags);
__PK_CALL(cudaChooseDevice, int* device, const struct cudaDeviceProp* wanted);
__PK_CALL(cudaGetDeviceProperties, struct cudaDeviceProp* properties, int device);
__PK_CALL(cudaDeviceGetAttribute, int* value, enum cudaDeviceAttr attribute, int device);
__PK_CALL(cudaDeviceGetPCIBusId, char* text, int capacity, int device);
__PK_CALL(cudaSetDeviceFlags, unsigned flags);
__PK_CALL(cudaGetDeviceFlags, unsigned* flags);
__PK_CALL(cudaDeviceSetLimit, enum cudaLimit limit, size_t value);
__PK_CALL(cudaDeviceGetLimit, size_t* value, enum cudaLimit limit);
__PK_CALL(cudaDeviceSetCacheConfig, enum cudaFuncCache preference);
__PK_CALL(cudaDeviceGetCacheConfig, enum cudaFuncCache* preference);
__PK_CALL(cudaDeviceSetSharedMemConfig, enum cudaSharedMemConfig banks);
__PK_CALL(cudaDeviceGetSharedMemConfig, enum cudaSharedMemConfig* banks);
__PK_CALL(cudaCtxResetPersistingL2Cache, void);
__PK_CALL(cudaDeviceGetStreamPriorityRange, int* least, int* greatest);
__PK_CALL(cudaDeviceCanAccessPeer, int* can_access, int device, int peer);
__PK_CALL(cudaDeviceEnablePeerAccess, int peer, unsigned flags);
__PK_CALL(cudaDeviceDisablePeerAccess, int peer);
__PK_CALL(cudaDeviceGetP2PAttribute, int* value, enum cudaDeviceP2PAttr attribute, int device, int peer);
__PK_CALL(cudaDeviceSynchronize, void);
__PK_CALL(cudaDeviceReset, void);

/* Older names of the two above. */
__PK_CALL(cudaThreadSynchronize, void);
__PK_CALL(cudaThreadExit, void);

/* ---- Memory ---- */

__PK_CALL(cudaMalloc, void** pointer, size_t size);
__PK_CALL(cudaMallocPitch, void** pointer, size_t* pitch, size_t width, size_t height);
__PK_CALL(cudaMalloc3D, struct cudaPitchedPtr* pointer, struct cudaExtent extent);
__PK_CALL(cudaMallocManaged, void** pointer, size_t size, unsigned flags __PK_OR(cudaMemAttachGlobal));
__PK_CALL(cudaFree, void* pointer);
__PK_CALL(cudaMallocHost, void** pointer, size_t size);
__PK_CALL(cudaHostAlloc, void** pointer, size_t size, unsigned flags);
__PK_CALL(cudaFreeHost, void* pointer);
__PK_CALL(cudaHostRegister, void* pointer, size_t size, unsigned flags);
__PK_CALL(cudaHostUnregister, void* pointer);
__PK_CALL(cudaHostGetDevicePointer, void** device_pointer, void* pointer, unsigned flags);
__PK_CALL(cudaHostGetFlags, unsigned* flags, void* pointer);
__PK_CALL(cudaPointerGetAttributes, struct cudaPointerAttributes* attributes, const void* pointer);
__PK_CALL(cudaMemGetInfo, size_t* free_size, size_t* total_size);
__PK_CALL(cudaMemAdvise, const void* pointer, size_t size, enum cudaMemoryAdvise advice,
          struct cudaMemLocation location);
__PK_STREAM_CALL(cudaMemPrefetchAsync, const void* pointer, size_t size, struct cudaMemLocation location,
                 unsigned flags, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaStreamAttachMemAsync, cudaStream_t stream, void* pointer, size_t size __PK_OR(0),
                 unsigned flags __PK_OR(cudaMemAttachSingle));
__PK_CALL(cudaGetSymbolAddress, void** pointer, const void* symbol);
__PK_CALL(cudaGetSymbolSize, size_t* size, const void* symbol);

/* ---- Stream-ordered memory ---- */

__PK_STREAM_CALL(cudaMallocAsync, void** pointer, size_t size, cudaStream_t stream);
__PK_STREAM_CALL(cudaMallocFromPoolAsync, void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream);
__PK_STREAM_CALL(cudaFreeAsync, void* pointer, cudaStream_t stream);
__PK_CALL(cudaDeviceGetDefaultMemPool, cudaMemPool_t* pool, int device);
__PK_CALL(cudaDeviceGetMemPool, cudaMemPool_t* pool, int device);
__PK_CALL(cudaDeviceSetMemPool, int device, cudaMemPool_t pool);
__PK_CALL(cudaMemPoolCreate, cudaMemPool_t* pool, const struct cudaMemPoolProps* properties);
__PK_CALL(cudaMemPoolDestroy, cudaMemPool_t pool);
__PK_CALL(cudaMemPoolSetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void* value);
__PK_CALL(cudaMemPoolGetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void* value);
__PK_CALL(cudaMemPoolSetAccess, cudaMemPool_t pool, const struct cudaMemAccessDesc* grants, size_t count);
__PK_CALL(cudaMemPoolTrimTo, cudaMemPool_t pool, size_t size_to_keep);
__PK_CALL(cudaDeviceGetGraphMemAttribute, int device, enum cudaGraphMemAttributeType attribute, void* value);
__PK_CALL(cudaDeviceSetGraphMemAttribute, int device, enum cudaGraphMemAttributeType attribute, void* value);
__PK_CALL(cudaDeviceGraphMemTrim, int device);

/* ---- Copies and fills ---- */

__PK_STREAM_CALL(cudaMemcpy, void* destination, const void* source, size_t size, enum cudaMemcpyKind kind);
__PK_STREAM_CALL(cudaMemcpyAsync, void* destination, const void* source, size_t size, enum cudaMemcpyKind kind,
                 cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpy2D, void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
                 size_t width, size_t height, enum cudaMemcpyKind kind);
__PK_STREAM_CALL(cudaMemcpy2DAsync, void* destination, size_t destination_pitch, const void* source,
                 size_t source_pitch, size_t width, size_t height, enum cudaMemcpyKind kind,
                 cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpy3D, const struct cudaMemcpy3DParms* copy);
__PK_STREAM_CALL(cudaMemcpy3DAsync, const struct cudaMemcpy3DParms* copy, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpyPeer, void* destination, int destination_device, const void* source, int source_device,
                 size_t size);
__PK_STREAM_CALL(cudaMemcpyPeerAsync, void* destination, int destination_device, const void* source, int source_device,
                 size_t size, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpy3DPeer, const struct cudaMemcpy3DPeerParms* copy);
__PK_STREAM_CALL(cudaMemcpy3DPeerAsync, const struct cudaMemcpy3DPeerParms* copy,
                 cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpyToSymbol, const void* symbol, const void* source, size_t size, size_t offset __PK_OR(0),
                 enum cudaMemcpyKind kind __PK_OR(cudaMemcpyHostToDevice));
__PK_STREAM_CALL(cudaMemcpyToSymbolAsync, const void* symbol, const void* source, size_t size, size_t offset,
                 enum cudaMemcpyKind kind, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpyFromSymbol, void* destination, const void* symbol, size_t size, size_t offset __PK_OR(0),
                 enum cudaMemcpyKind kind __PK_OR(cudaMemcpyDeviceToHost));
__PK_STREAM_CALL(cudaMemcpyFromSymbolAsync, void* destination, const void* symbol, size_t size, size_t offset,
                 enum cudaMemcpyKind kind, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemset, void* pointer, int value, size_t size);
__PK_STREAM_CALL(cudaMemsetAsync, void* pointer, int value, size_t size, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemset2D, void* pointer, size_t pitch, int value, size_t width, size_t height);
__PK_STREAM_CALL(cudaMemset2DAsync, void* pointer, size_t pitch, int value, size_t width, size_t height,
                 cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemset3D, struct cudaPitchedPtr pointer, int value, struct cudaExtent extent);
__PK_STREAM_CALL(cudaMemset3DAsync, struct cudaPitchedPtr pointer, int value, struct cudaExtent extent,
                 cudaStream_t stream __PK_OR(__PK_NULL));

/* ---- CUDA arrays, textures and surfaces ---- */

#include "polykern/cuda_texture_calls.inc"

/* ---- Streams and events ---- */

__PK_CALL(cudaStreamCreate, cudaStream_t* stream);
__PK_CALL(cudaStreamCreateWithFlags, cudaStream_t* stream, unsigned flags);
__PK_CALL(cudaStreamCreateWithPriority, cudaStream_t* stream, unsigned flags, int priority);
__PK_CALL(cudaStreamDestroy, cudaStream_t stream);
__PK_STREAM_CALL(cudaStreamGetFlags, cudaStream_t stream, unsigned* flags);
__PK_STREAM_CALL(cudaStreamGetPriority, cudaStream_t stream, int* priority);
__PK_STREAM_CALL(cudaStreamGetDevice, cudaStream_t stream, int* device);
__PK_STREAM_CALL(cudaStreamGetId, cudaStream_t stream, unsigned long long* id);
__PK_STREAM_CALL(cudaStreamSetAttribute, cudaStream_t stream, cudaStreamAttrID attribute,
                 const cudaStreamAttrValue* value);
__PK_STREAM_CALL(cudaStreamSynchronize, cudaStream_t stream);
__PK_STREAM_CALL(cudaStreamQuery, cudaStream_t stream);
__PK_STREAM_CALL(cudaStreamWaitEvent, cudaStream_t stream, cudaEvent_t event, unsigned flags __PK_OR(0));
__PK_STREAM_CALL(cudaStreamAddCallback, cudaStream_t stream, cudaStreamCallback_t callback, void* user_data,
                 unsigned flags);
__PK_STREAM_CALL(cudaLaunchHostFunc, cudaStream_t stream, cudaHostFn_t function, void* user_data);
__PK_CALL(cudaEventCreate, cudaEvent_t* event);
__PK_CALL(cudaEventCreateWithFlags, cudaEvent_t* event, unsigned flags);
__PK_CALL(cudaEventDestroy, cudaEvent_t event);
__PK_STREAM_CALL(cudaEventRecord, cudaEvent_t event, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaEventRecordWithFlags, cudaEvent_t event, cudaStream_t stream __PK_OR(__PK_NULL),
                 unsigned flags __PK_OR(0));
__PK_CALL(cudaEventQuery, cudaEvent_t event);
__PK_CALL(cudaEventSynchronize, cudaEvent_t event);
__PK_CALL(cudaEventElapsedTime, float* milliseconds, cudaEvent_t start, cudaEvent_t end);

/* ---- Kernels ---- */

__PK_STREAM_CALL(cudaLaunchKernel, const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_size,
                 cudaStream_t stream);
__PK_STREAM_CALL(cudaLaunchCooperativeKernel, const void* kernel, dim3 grid, dim3 block, void** arguments,
                 size_t shared_size, cudaStream_t stream);
__PK_STREAM_CALL(cudaLaunchKernelExC, const cudaLaunchConfig_t* config, const void* kernel, void** arguments);
__PK_CALL(cudaFuncGetAttributes, struct cudaFuncAttributes* attributes, const void* kernel);
__PK_CALL(cudaFuncSetAttribute, const void* kernel, enum cudaFuncAttribute attribute, int value);
__PK_CALL(cudaFuncSetCacheConfig, const void* kernel, enum cudaFuncCache preference);
__PK_CALL(cudaFuncSetSharedMemConfig, const void* kernel, enum cudaSharedMemConfig banks);
__PK_CALL(cudaFuncGetName, const char** name, const void* kernel);
__PK_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* kernel, int block_threads,
          size_t shared_size);
__PK_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks, const void* kernel, int block_threads,
          size_t shared_size, unsigned flags);
__PK_CALL(cudaOccupancyAvailableDynamicSMemPerBlock, size_t* shared_size, const void* kernel, int blocks,
          int block_threads);

/* What <<< >>> calls. */
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size __PK_OR(0),
                                     cudaStream_t stream __PK_OR(__PK_NULL)) __PK_SYMBOL("__cudaPushCallConfiguration");

/* ---- Stream capture ---- */

__PK_STREAM_CALL(cudaStreamBeginCapture, cudaStream_t stream, enum cudaStreamCaptureMode mode);
__PK_STREAM_CALL(cudaStreamBeginCaptureToGraph, cudaStream_t stream, cudaGraph_t graph,
                 const cudaGraphNode_t* dependencies, const cudaGraphEdgeData* edges, size_t count,
                 enum cudaStreamCaptureMode mode);
__PK_STREAM_CALL(cudaStreamEndCapture, cudaStream_t stream, cudaGraph_t* graph);
__PK_STREAM_CALL(cudaStreamIsCapturing, cudaStream_t stream, enum cudaStreamCaptureStatus* status);
__PK_STREAM_CALL(cudaStreamGetCaptureInfo, cudaStream_t stream, enum cudaStreamCaptureStatus* status,
                 unsigned long long* id __PK_OR(__PK_NULL), cudaGraph_t* graph __PK_OR(__PK_NULL),
                 const cudaGraphNode_t** dependencies __PK_OR(__PK_NULL),
                 const cudaGraphEdgeData** edges __PK_OR(__PK_NULL), size_t* count __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaStreamUpdateCaptureDependencies, cudaStream_t stream, cudaGraphNode_t* dependencies,
                 const cudaGraphEdgeData* edges, size_t count, unsigned flags __PK_OR(0));
__PK_CALL(cudaThreadExchangeStreamCaptureMode, enum cudaStreamCaptureMode* mode);

/* ---- Graphs ---- */

#define __PK_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count

__PK_CALL(cudaGraphCreate, cudaGraph_t* graph, unsigned flags);
__PK_CALL(cudaGraphClone, cudaGraph_t* clone, cudaGraph_t graph);
__PK_CALL(cudaGraphDestroy, cudaGraph_t graph);
__PK_CALL(cudaGraphAddKernelNode, __PK_NEW_NODE, const struct cudaKernelNodeParams* launch);
__PK_CALL(cudaGraphAddMemcpyNode, __PK_NEW_NODE, const struct cudaMemcpy3DParms* copy);
__PK_CALL(cudaGraphAddMemcpyNode1D, __PK_NEW_NODE, void* destination, const void* source, size_t size,
          enum cudaMemcpyKind kind);
__PK_CALL(cudaGraphAddMemsetNode, __PK_NEW_NODE, const struct cudaMemsetParams* fill);
__PK_CALL(cudaGraphAddHostNode, __PK_NEW_NODE, const struct cudaHostNodeParams* call);
__PK_CALL(cudaGraphAddChildGraphNode, __PK_NEW_NODE, cudaGraph_t child);
__PK_CALL(cudaGraphAddEmptyNode, __PK_NEW_NODE);
__PK_CALL(cudaGraphAddEventRecordNode, __PK_NEW_NODE, cudaEvent_t event);
__PK_CALL(cudaGraphAddEventWaitNode, __PK_NEW_NODE, cudaEvent_t event);
__PK_CALL(cudaGraphAddMemAllocNode, __PK_NEW_NODE, struct cudaMemAllocNodeParams* allocation);
__PK_CALL(cudaGraphAddMemFreeNode, __PK_NEW_NODE, void* pointer);
__PK_CALL(cudaGraphAddNode, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
          const cudaGraphEdgeData* edges, size_t count, struct cudaGraphNodeParams* parameters);
__PK_CALL(cudaGraphConditionalHandleCreate, cudaGraphConditionalHandle* condition, cudaGraph_t graph,
          unsigned default_value __PK_OR(0), unsigned flags __PK_OR(0));
__PK_CALL(cudaGraphDestroyNode, cudaGraphNode_t node);
__PK_CALL(cudaGraphAddDependencies, cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
          const cudaGraphEdgeData* edges, size_t count);
__PK_CALL(cudaGraphRemoveDependencies, cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
          const cudaGraphEdgeData* edges, size_t count);
__PK_CALL(cudaGraphGetNodes, cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
__PK_CALL(cudaGraphGetRootNodes, cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
__PK_CALL(cudaGraphGetEdges, cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
          size_t* count);
__PK_CALL(cudaGraphNodeGetDependencies, cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
          size_t* count);
__PK_CALL(cudaGraphNodeGetDependentNodes, cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
          size_t* count);
__PK_CALL(cudaGraphNodeGetType, cudaGraphNode_t node, enum cudaGraphNodeType* type);
__PK_CALL(cudaGraphNodeFindInClone, cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone);
__PK_CALL(cudaGraphChildGraphNodeGetGraph, cudaGraphNode_t node, cudaGraph_t* child);
__PK_CALL(cudaGraphKernelNodeGetParams, cudaGraphNode_t node, struct cudaKernelNodeParams* launch);
__PK_CALL(cudaGraphKernelNodeGetAttribute, cudaGraphNode_t node, cudaLaunchAttributeID id,
          cudaLaunchAttributeValue* value);
__PK_CALL(cudaGraphKernelNodeSetAttribute, cudaGraphNode_t node, cudaLaunchAttributeID id,
          const cudaLaunchAttributeValue* value);
__PK_CALL(cudaGraphKernelNodeSetParams, cudaGraphNode_t node, const struct cudaKernelNodeParams* launch);
__PK_CALL(cudaGraphMemcpyNodeGetParams, cudaGraphNode_t node, struct cudaMemcpy3DParms* copy);
__PK_CALL(cudaGraphMemcpyNodeSetParams, cudaGraphNode_t node, const struct cudaMemcpy3DParms* copy);
__PK_CALL(cudaGraphMemcpyNodeSetParams1D, cudaGraphNode_t node, void* destination, const void* source, size_t size,
          enum cudaMemcpyKind kind);
__PK_CALL(cudaGraphMemsetNodeGetParams, cudaGraphNode_t node, struct cudaMemsetParams* fill);
__PK_CALL(cudaGraphMemsetNodeSetParams, cudaGraphNode_t node, const struct cudaMemsetParams* fill);
__PK_CALL(cudaGraphHostNodeGetParams, cudaGraphNode_t node, struct cudaHostNodeParams* call);
__PK_CALL(cudaGraphHostNodeSetParams, cudaGraphNode_t node, const struct cudaHostNodeParams* call);

#undef __PK_NEW_NODE

__PK_CALL(cudaGraphInstantiate, cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags __PK_OR(0));
__PK_CALL(cudaGraphInstantiateWithFlags, cudaGraphExec_t* executable, cudaGraph_t graph,
          unsigned long long flags __PK_OR(0));
__PK_STREAM_CALL(cudaGraphUpload, cudaGraphExec_t executable, cudaStream_t stream);
__PK_STREAM_CALL(cudaGraphLaunch, cudaGraphExec_t executable, cudaStream_t stream);
__PK_CALL(cudaGraphExecDestroy, cudaGraphExec_t executable);
__PK_CALL(cudaGraphExecUpdate, cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result);
__PK_CALL(cudaGraphExecKernelNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
          const struct cudaKernelNodeParams* launch);
__PK_CALL(cudaGraphExecMemcpyNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
          const struct cudaMemcpy3DParms* copy);
__PK_CALL(cudaGraphExecMemcpyNodeSetParams1D, cudaGraphExec_t executable, cudaGraphNode_t node, void* destination,
          const void* source, size_t size, enum cudaMemcpyKind kind);
__PK_CALL(cudaGraphExecMemsetNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
          const struct cudaMemsetParams* fill);
__PK_CALL(cudaGraphExecHostNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
          const struct cudaHostNodeParams* call);
__PK_CALL(cudaGraphNodeSetEnabled, cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled);
__PK_CALL(cudaGraphNodeGetEnabled, cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* is_enabled);

#include "polykern/cuda_ipc.h"

#ifdef __cplusplus
}
#endif

#endif
