extern "C" __global__ void empty() {}

extern "C" __global__ void count(unsigned* counter) { *counter += 1; }
