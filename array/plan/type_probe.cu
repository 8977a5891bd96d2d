// Never runs. Its last parameter tells the host the type of the expression's value.
#include "array/kernels/operands.cuh"

namespace pk::array {

__global__ void type_probe(int PK_PARAMETERS) {}

}  // namespace pk::array
