// The calls of a source that is compiled for per-thread default streams.
#include <polykern_cuda.h>

#include <tuple>

#include "compat/runtime/stream.hpp"

namespace {

template <size_t index, class... Parameters>
std::tuple_element_t<index, std::tuple<Parameters...>> parameter_of(cudaError_t (&function)(Parameters...));

}  // namespace

#define PARAMETER(function, index) decltype(parameter_of<index>(function)) argument##index
#define PARAMETERS_1(function) PARAMETER(function, 0)
#define PARAMETERS_2(function) PARAMETERS_1(function), PARAMETER(function, 1)
#define PARAMETERS_3(function) PARAMETERS_2(function), PARAMETER(function, 2)
#define PARAMETERS_4(function) PARAMETERS_3(function), PARAMETER(function, 3)
#define PARAMETERS_5(function) PARAMETERS_4(function), PARAMETER(function, 4)
#define PARAMETERS_6(function) PARAMETERS_5(function), PARAMETER(function, 5)
#define PARAMETERS_7(function) PARAMETERS_6(function), PARAMETER(function, 6)
#define PARAMETERS_8(function) PARAMETERS_7(function), PARAMETER(function, 7)
#define PARAMETERS_9(function) PARAMETERS_8(function), PARAMETER(function, 8)
#define ARGUMENTS_1 argument0
#define ARGUMENTS_2 ARGUMENTS_1, argument1
#define ARGUMENTS_3 ARGUMENTS_2, argument2
#define ARGUMENTS_4 ARGUMENTS_3, argument3
#define ARGUMENTS_5 ARGUMENTS_4, argument4
#define ARGUMENTS_6 ARGUMENTS_5, argument5
#define ARGUMENTS_7 ARGUMENTS_6, argument6
#define ARGUMENTS_8 ARGUMENTS_7, argument7
#define ARGUMENTS_9 ARGUMENTS_8, argument8

#define PER_THREAD_AS(symbol, function, count)                         \
  extern "C" PK_API cudaError_t symbol(PARAMETERS_##count(function)) { \
    const pk::cudart::PerThreadScope scope;                            \
    return function(ARGUMENTS_##count);                                \
  }
#define PER_THREAD(function, count) PER_THREAD_AS(pk_##function##_ptsz, function, count)

PER_THREAD_AS(pk_cuda_get_queue_ptsz, pk_cuda_get_queue, 2)
PER_THREAD(cudaMemPrefetchAsync, 5)
PER_THREAD(cudaStreamAttachMemAsync, 4)
PER_THREAD(cudaMallocAsync, 3)
PER_THREAD(cudaMallocFromPoolAsync, 4)
PER_THREAD(cudaFreeAsync, 2)
PER_THREAD(cudaMemcpy, 4)
PER_THREAD(cudaMemcpyAsync, 5)
PER_THREAD(cudaMemcpy2D, 7)
PER_THREAD(cudaMemcpy2DAsync, 8)
PER_THREAD(cudaMemcpy3D, 1)
PER_THREAD(cudaMemcpy3DAsync, 2)
PER_THREAD(cudaMemcpyPeer, 5)
PER_THREAD(cudaMemcpyPeerAsync, 6)
PER_THREAD(cudaMemcpy3DPeer, 1)
PER_THREAD(cudaMemcpy3DPeerAsync, 2)
PER_THREAD(cudaMemcpyToSymbol, 5)
PER_THREAD(cudaMemcpyToSymbolAsync, 6)
PER_THREAD(cudaMemcpyFromSymbol, 5)
PER_THREAD(cudaMemcpyFromSymbolAsync, 6)
PER_THREAD(cudaMemcpy2DToArray, 8)
PER_THREAD(cudaMemcpy2DToArrayAsync, 9)
PER_THREAD(cudaMemcpy2DFromArray, 8)
PER_THREAD(cudaMemcpy2DFromArrayAsync, 9)
PER_THREAD(cudaMemcpy2DArrayToArray, 9)
PER_THREAD(cudaMemcpyToArray, 6)
PER_THREAD(cudaMemcpyToArrayAsync, 7)
PER_THREAD(cudaMemcpyFromArray, 6)
PER_THREAD(cudaMemcpyFromArrayAsync, 7)
PER_THREAD(cudaMemcpyArrayToArray, 8)
PER_THREAD(cudaMemset, 3)
PER_THREAD(cudaMemsetAsync, 4)
PER_THREAD(cudaMemset2D, 5)
PER_THREAD(cudaMemset2DAsync, 6)
PER_THREAD(cudaMemset3D, 3)
PER_THREAD(cudaMemset3DAsync, 4)
PER_THREAD(cudaStreamGetFlags, 2)
PER_THREAD(cudaStreamGetPriority, 2)
PER_THREAD(cudaStreamGetDevice, 2)
PER_THREAD(cudaStreamGetId, 2)
PER_THREAD(cudaStreamSetAttribute, 3)
PER_THREAD(cudaStreamSynchronize, 1)
PER_THREAD(cudaStreamQuery, 1)
PER_THREAD(cudaStreamWaitEvent, 3)
PER_THREAD(cudaStreamAddCallback, 4)
PER_THREAD(cudaLaunchHostFunc, 3)
PER_THREAD(cudaEventRecord, 2)
PER_THREAD(cudaEventRecordWithFlags, 3)
PER_THREAD(cudaLaunchKernel, 6)
PER_THREAD(cudaLaunchCooperativeKernel, 6)
PER_THREAD(cudaLaunchKernelExC, 3)
PER_THREAD(cudaStreamBeginCapture, 2)
PER_THREAD(cudaStreamBeginCaptureToGraph, 6)
PER_THREAD(cudaStreamEndCapture, 2)
PER_THREAD(cudaStreamIsCapturing, 2)
PER_THREAD(cudaStreamGetCaptureInfo, 7)
PER_THREAD(cudaStreamUpdateCaptureDependencies, 5)
PER_THREAD(cudaGraphUpload, 2)
PER_THREAD(cudaGraphLaunch, 2)
