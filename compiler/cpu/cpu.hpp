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
void interchange_loops(llvm::Function& kernel, bool has_lanes);

// Splits a loop's counter that differs between threads into its start and a part that they share.
void share_loop_counters(llvm::Function& kernel);

// Whether the kernel sees x only as blockIdx.x * blockDim.x + threadIdx.x, but for storing the parts.
// The same row of neighbouring blocks can then run as one long row of the first.
bool uses_only_global_x(llvm::Function& kernel);

// A kernel that is one grid-stride loop: a copy that runs a single round, and a function from the arguments to the
// loop's bound.
struct GridStride {
  llvm::Function* round;
  llvm::Function* read_bound;
};

std::optional<GridStride> split_grid_stride(llvm::Function& kernel);

// Returns the name of the function that publishes the sums, if it has deferred any. The marks come before the launch's
// fields become loads.
std::string defer_sums(llvm::Function& kernel);
void mark_fault_record(llvm::Module& module);
inline constexpr llvm::StringLiteral defer_sum_prefix = "__pk_defer_sum_";
inline constexpr llvm::StringLiteral fault_record = "pk.fault_record";
inline constexpr llvm::StringLiteral workspace_name = "__pk_workspace";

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
  bool has_lanes;
  uint32_t static_shared_size;
};

// A function (arguments, CpuBlock, arrays, locals, shared memory) that runs one part for many threads.
// The form `for_lanes` is only good for `run_in_lanes`.
llvm::Function* build_part(const CpuPlan& plan, unsigned part, bool for_lanes);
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
// removes the markers. Says whether that form is simple enough for LLVM's own vectoriser to do best. In a part that
// `is_one_round` of an interchanged loop, the branches are those after the loop, and don't count.
bool specialize_thread_loop(llvm::Function& part, bool is_one_round);
std::optional<bool> almost_sure_outcome(const llvm::BranchInst& branch);
void remove_markers(llvm::Function& part);

// One host thread runs the whole block, so updates of shared memory need not be atomic.
void mark_shared_atomics(llvm::Function& part);
void lower_marked_atomics(llvm::Function& part);
inline constexpr llvm::StringLiteral unshared_atomic = "pk.unshared";

// Two of AVX2's vectors hide each other's latency. A part with warp operations takes a warp at a time.
inline constexpr unsigned usual_lanes = 16;
inline constexpr unsigned warp_lanes = 32;

inline bool has_wide_blocks(const format::Kernel& kernel) {
  return kernel.max_block_threads == 0 || kernel.max_block_threads >= usual_lanes / 2;
}

// Turns the loop over threads into masked vector code. If that can't be done or would not pay, it returns false,
// and the part is no longer of use.
bool run_in_lanes(llvm::Function& part, unsigned width, const Machine& machine);

// Whether it is the same to run it for several threads in turn, ahead of what they do next. The marks tell calls apart.
bool suits_lanes(const llvm::Instruction& instruction);
void mark_plain_functions(llvm::Module& module);
inline constexpr llvm::StringLiteral lanes_attribute = "pk.lanes";

// A warp's lanes make each volatile access to shared memory together. A site before each access sees to that, but a
// vector of a whole warp needs none, and then the access has the mark instead.
void keep_lanes_in_step(llvm::Function& kernel);
void drop_sites_for_steps(llvm::Function& kernel);
inline constexpr llvm::StringLiteral in_step = "pk.in_step";

// A warp operation that is no site, or such an access.
bool needs_warp(const llvm::Instruction& instruction);

// Whether the kernel's warp operations can be vector instructions, at which no thread has to stop.
bool can_run_warps_in_lanes(llvm::Function& kernel, llvm::ArrayRef<llvm::CallInst*> sites,
                            const Convergence& convergence);

// After all optimisation.
void tune_for_avx2(llvm::Module& module, const Machine& machine);
void hide_products(llvm::Function& function);

}  // namespace pk::compiler
