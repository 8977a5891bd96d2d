/* The part of cuda_runtime_api.h for CUDA arrays, textures and surfaces. */

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind)
    __PK_SYMBOL("cudaCreateChannelDesc");

__PK_CALL(cudaMallocArray, cudaArray_t* array, const struct cudaChannelFormatDesc* format, size_t width,
          size_t height __PK_OR(0), unsigned flags __PK_OR(0));
__PK_CALL(cudaMalloc3DArray, cudaArray_t* array, const struct cudaChannelFormatDesc* format, struct cudaExtent extent,
          unsigned flags __PK_OR(0));
__PK_CALL(cudaMallocMipmappedArray, cudaMipmappedArray_t* array, const struct cudaChannelFormatDesc* format,
          struct cudaExtent extent, unsigned level_count, unsigned flags __PK_OR(0));
__PK_CALL(cudaGetMipmappedArrayLevel, cudaArray_t* level, cudaMipmappedArray_const_t array, unsigned index);
__PK_CALL(cudaArrayGetInfo, struct cudaChannelFormatDesc* format, struct cudaExtent* extent, unsigned* flags,
          cudaArray_t array);
__PK_CALL(cudaGetChannelDesc, struct cudaChannelFormatDesc* format, cudaArray_const_t array);
__PK_CALL(cudaFreeArray, cudaArray_t array);
__PK_CALL(cudaFreeMipmappedArray, cudaMipmappedArray_t array);

/* In these, x and the sizes count bytes. */
__PK_STREAM_CALL(cudaMemcpy2DToArray, cudaArray_t destination, size_t x, size_t y, const void* source, size_t pitch,
                 size_t width, size_t height, enum cudaMemcpyKind kind);
__PK_STREAM_CALL(cudaMemcpy2DToArrayAsync, cudaArray_t destination, size_t x, size_t y, const void* source,
                 size_t pitch, size_t width, size_t height, enum cudaMemcpyKind kind,
                 cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpy2DFromArray, void* destination, size_t pitch, cudaArray_const_t source, size_t x, size_t y,
                 size_t width, size_t height, enum cudaMemcpyKind kind);
__PK_STREAM_CALL(cudaMemcpy2DFromArrayAsync, void* destination, size_t pitch, cudaArray_const_t source, size_t x,
                 size_t y, size_t width, size_t height, enum cudaMemcpyKind kind,
                 cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpy2DArrayToArray, cudaArray_t destination, size_t destination_x, size_t destination_y,
                 cudaArray_const_t source, size_t source_x, size_t source_y, size_t width, size_t height,
                 enum cudaMemcpyKind kind __PK_OR(cudaMemcpyDeviceToDevice));
__PK_STREAM_CALL(cudaMemcpyToArray, cudaArray_t destination, size_t x, size_t y, const void* source, size_t size,
                 enum cudaMemcpyKind kind);
__PK_STREAM_CALL(cudaMemcpyToArrayAsync, cudaArray_t destination, size_t x, size_t y, const void* source, size_t size,
                 enum cudaMemcpyKind kind, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpyFromArray, void* destination, cudaArray_const_t source, size_t x, size_t y, size_t size,
                 enum cudaMemcpyKind kind);
__PK_STREAM_CALL(cudaMemcpyFromArrayAsync, void* destination, cudaArray_const_t source, size_t x, size_t y, size_t size,
                 enum cudaMemcpyKind kind, cudaStream_t stream __PK_OR(__PK_NULL));
__PK_STREAM_CALL(cudaMemcpyArrayToArray, cudaArray_t destination, size_t destination_x, size_t destination_y,
                 cudaArray_const_t source, size_t source_x, size_t source_y, size_t size,
                 enum cudaMemcpyKind kind __PK_OR(cudaMemcpyDeviceToDevice));

__PK_CALL(cudaCreateTextureObject, cudaTextureObject_t* texture, const struct cudaResourceDesc* resource,
          const struct cudaTextureDesc* sampler, const struct cudaResourceViewDesc* view);
__PK_CALL(cudaDestroyTextureObject, cudaTextureObject_t texture);
__PK_CALL(cudaGetTextureObjectResourceDesc, struct cudaResourceDesc* resource, cudaTextureObject_t texture);
__PK_CALL(cudaGetTextureObjectTextureDesc, struct cudaTextureDesc* sampler, cudaTextureObject_t texture);
__PK_CALL(cudaGetTextureObjectResourceViewDesc, struct cudaResourceViewDesc* view, cudaTextureObject_t texture);
__PK_CALL(cudaDeviceGetTexture1DLinearMaxWidth, size_t* width, const struct cudaChannelFormatDesc* format, int device);

__PK_CALL(cudaCreateSurfaceObject, cudaSurfaceObject_t* surface, const struct cudaResourceDesc* resource);
__PK_CALL(cudaDestroySurfaceObject, cudaSurfaceObject_t surface);
__PK_CALL(cudaGetSurfaceObjectResourceDesc, struct cudaResourceDesc* resource, cudaSurfaceObject_t surface);
