// Fourier transforms in long double, for the library's to be compared with.
#pragma once

#include <complex>
#include <vector>

namespace pk::test {

// Sums line[j] * exp(-2 pi i j k / n), or with the other sign.
std::vector<std::complex<long double>> reference_transform(const std::vector<std::complex<long double>>& line,
                                                           bool is_inverse);

}  // namespace pk::test
