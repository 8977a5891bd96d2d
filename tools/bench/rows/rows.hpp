// The rows, by topic.
#pragma once

#include "job.hpp"

namespace pk::bench {

void add_array_rows(std::vector<Row>& rows);
void add_kernel_rows(std::vector<Row>& rows);
void add_integration_rows(std::vector<Row>& rows);
void add_indexing_rows(std::vector<Row>& rows);
void add_math_rows(std::vector<Row>& rows);
void add_pattern_rows(std::vector<Row>& rows);
void add_divergent_rows(std::vector<Row>& rows);
void add_launch_rows(std::vector<Row>& rows);
void add_wait_rows(std::vector<Row>& rows);
void add_memory_rows(std::vector<Row>& rows);
void add_compile_rows(std::vector<Row>& rows);

// They compile the same source as we do.
inline const std::vector<Peer> gpu_compilers{Peer::nvrtc, Peer::our_cuda};

Job saxpy_job(int count);

}  // namespace pk::bench
