// Eigenvalues of one general matrix, on the host. Only host_solver.cpp includes Eigen, which is slow to compile.
#pragma once

#include <complex>
#include <cstdint>

namespace pk::array::linalg {

// The matrices are row-major, and `vectors` may be null. It says whether the iteration converged.
bool solve_on_host(int64_t size, const double* matrix, std::complex<double>* values, std::complex<double>* vectors);
bool solve_on_host(int64_t size, const std::complex<double>* matrix, std::complex<double>* values,
                   std::complex<double>* vectors);

}  // namespace pk::array::linalg
