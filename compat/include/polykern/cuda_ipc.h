/* The calls that share memory and events between processes. cuda_runtime_api.h includes this. */
#ifndef POLYKERN_CUDA_IPC_H
#define POLYKERN_CUDA_IPC_H

#define CUDA_IPC_HANDLE_SIZE 64
#define cudaEventInterprocess 0x04
#define cudaIpcMemLazyEnablePeerAccess 0x01

typedef struct cudaIpcMemHandle_st {
  char reserved[CUDA_IPC_HANDLE_SIZE];
} cudaIpcMemHandle_t;

typedef struct cudaIpcEventHandle_st {
  char reserved[CUDA_IPC_HANDLE_SIZE];
} cudaIpcEventHandle_t;

__PK_CALL(cudaIpcOpenMemHandle, void** pointer, cudaIpcMemHandle_t handle, unsigned flags);
__PK_CALL(cudaIpcCloseMemHandle, void* pointer);
__PK_CALL(cudaIpcGetEventHandle, cudaIpcEventHandle_t* handle, cudaEvent_t event);
__PK_CALL(cudaIpcOpenEventHandle, cudaEvent_t* event, cudaIpcEventHandle_t handle);

void __pk_cuda_expect_ipc(void) __PK_SYMBOL("cuda_expect_ipc");
cudaError_t __pk_cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) __PK_SYMBOL("cudaIpcGetMemHandle");

/* Memory must be made for sharing from the start, which costs more. So an object that uses this call, and no other,
 * gets a constructor that says so. Its priority puts it before the program's own. */
static __inline__ cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
#ifndef __CUDA_ARCH__
  __asm__ __volatile__(".pushsection .init_array.00100, \"aw\"\n.balign 8\n.quad pk_cuda_expect_ipc\n.popsection");
#endif
  return __pk_cudaIpcGetMemHandle(handle, pointer);
}

#endif
