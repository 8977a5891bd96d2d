/* As old C does, this calls the runtime without its header. */
int cudaSetDevice(int device);

int main(void) { return !(cudaSetDevice(0) == 0 && cudaSetDevice(-1) == 101); }
