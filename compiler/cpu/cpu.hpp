// The passes that turn a kernel for one thread into vectorisable loops over a block.
#pragma once

#include "compiler/passes/passes.hpp"
#include "compiler/passes/resumable.hpp"

namespace pk::compiler {

// Marks for inlining each function that leads to a site. After the inlining, the second deals with the rest.
void inline_sites(llvm::Module& module, const Machine& machine);
void refuse_sites_outside_kernels(Program& program);

// The first adds calls of `stack_start_name`. The second replaces them, once they are in the kernels' parts.
void check_stack(Program& program);
void find_stack_start(llvm::Module& module);
inline constexpr llvm::StringLiteral stack_start_name = "__pk_stack_start";

// Makes room for the vectoriser where each thread runs a loop of its own.
void interchange_loops(llvm::Function& kernel);

// Splits a loop's counter that differs between threads into its start and a part that they share.
void share_loop_counters(llvm::Function& kernel);

// Whether the kernel sees x only as blockIdx.x * blockDim.x + threadIdx.x, but for storing the parts.
// The same row of neighbouring blocks can then run as one long row of the first.
bool uses_only_global_x(llvm::Function& kernel);

// Where a worker keeps what its block needs, in this order.
struct Workspace {
  llvm::DenseMap<llvm::AllocaInst*, uint64_t> arrays;  // of slots, with an element for each thread
  llvm::DenseMap<llvm::AllocaInst*, uint64_t> locals;  // likewise, from `locals_offset`
  uint64_t locals_offset = 0;
  uint64_t shared_offset = 0;
};

// The type in which a slot's array holds it.
llvm::Type* stored_type(const llvm::AllocaInst& slot);

// The distance between two threads' copies of a local variable.
uint64_t local_stride(const llvm::AllocaInst& local);

struct CpuPlan {
  llvm::Function& thread;
  Resumable resumable;
  Workspace workspace;
  bool is_lockstep;
  bool joins_rows;
  bool is_alone;  // a block has one thread, so no loops go round it
  uint32_t static_shared_size;
};

// A function (arguments, CpuBlock, arrays, locals, shared memory) that runs one part for many threads.
llvm::Function* build_part(const CpuPlan& plan, unsigned part);
inline constexpr unsigned part_locals_parameter = 3;
inline constexpr unsigned part_shared_parameter = 4;

// Replaces the kernel's function with its pk_cpu_kernel.
void build_cpu_kernel(Program& program, const format::Kernel& kernel, const Machine& machine);

// Inside the loop over a row of threads, these stand for the thread's x, with its first and last
// value; and for whether it is to run, with whether all are.
inline constexpr llvm::StringLiteral thread_x_marker = "pk.thread_x";
inline constexpr llvm::StringLiteral runs_marker = "pk.runs";

// (x, first, end) to where that loop ends. It may stop short of `end` if a guard fails in the range.
inline constexpr llvm::StringLiteral row_end_marker = "pk.row_end";
inline constexpr unsigned shortest_range = 16;

// Gives that loop a second form without its guards, tells LLVM that threads are independent, and
// removes the markers.
void specialize_thread_loop(llvm::Function& part);

}  // namespace pk::compiler
