/* Old C calls these without a header, and so by their plain names. They are linked statically and hidden, and only
 * where nothing else has defined them, so they displace nobody's. */

int pk_cudaSetDevice(int device);
int pk_cudaGetDeviceCount(int* count);
int pk_cudaDeviceSynchronize(void);
int pk_cudaDeviceReset(void);

#define FALLBACK __attribute__((weak, visibility("hidden")))

FALLBACK int cudaSetDevice(int device) { return pk_cudaSetDevice(device); }
FALLBACK int cudaGetDeviceCount(int* count) { return pk_cudaGetDeviceCount(count); }
FALLBACK int cudaDeviceSynchronize(void) { return pk_cudaDeviceSynchronize(); }
FALLBACK int cudaThreadSynchronize(void) { return pk_cudaDeviceSynchronize(); }
FALLBACK int cudaDeviceReset(void) { return pk_cudaDeviceReset(); }
