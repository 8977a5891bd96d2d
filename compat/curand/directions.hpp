// Joe and Kuo's direction numbers for Sobol's sequence, from their table new-joe-kuo-6.
#pragma once

#include <curand.h>

namespace pk::rand {

inline constexpr unsigned most_dimensions = 20000;

// Of one dimension. Each throws CURAND_STATUS_TYPE_ERROR in a build without the table.
void write_directions(unsigned dimension, curandDirectionVectors32_t directions);
void write_directions(unsigned dimension, curandDirectionVectors64_t directions);

}  // namespace pk::rand
