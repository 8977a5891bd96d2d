// Writes one lowered kernel as a SPIR-V module: a shader for Vulkan, a kernel for Level
// Zero. Each write_*.cpp file has one aspect of it.
//
// An integer of up to 32 bits lives in a u32, and a longer one in a u64, with its upper bits zero.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/spirv/atomics.hpp"
#include "compiler/spirv/binary.hpp"
#include "compiler/spirv/spirv.hpp"

namespace pk::support {
struct MatrixUnit;
}

namespace pk::compiler {

class Writer {
 public:
  Writer(llvm::Function& function, format::Kernel& kernel, const Target& target, const MemoryPlan& plan);
  Words write();

 private:
  // write_interface.cpp: what docs/kernel-abi.md lays down.
  void begin_shader();
  void begin_kernel();
  void declare_entry_point(Id function);
  void declare_float_modes(Id function);
  Id global_variable(Id type, spv::StorageClass storage);
  Id builtin(spv::BuiltIn which, Id type);
  Id builtin_axis(spv::BuiltIn which, unsigned axis);
  Id thread_index(unsigned axis);
  Id launch_geometry(llvm::StringRef primitive, unsigned axis);
  Id argument_word(Id index);
  Id specialized(unsigned number, uint32_t fallback);
  Id opaque_zero();
  unsigned grid_record() const { return plan_.indirect_arguments ? 2 : kernel_.argument_size / 4; }  // in words
  Id address_of_arguments();

  // write_control.cpp
  using Targets = llvm::SmallSetVector<llvm::BasicBlock*, 4>;
  void place_blocks();
  Targets write_tree(llvm::BasicBlock* root);
  Targets write_branch(llvm::BasicBlock* block);
  Targets write_loop(const llvm::Loop& loop);
  Targets write_jump(llvm::BasicBlock* to);
  Targets write_followers(const void* owner, Targets pending);
  Targets write_selection(Id condition, llvm::function_ref<Targets(unsigned side)> write_side);
  void write_block(llvm::BasicBlock& block);
  Id goes_to(llvm::BasicBlock* block);
  void start_block(Id label) { binary_.add(Binary::body, spv::OpLabel, {label}); }
  void share_phi_variables();
  Id variable_for(const llvm::PHINode& phi);

  // write_values.cpp
  Id type_of(llvm::Type* type);
  Id integer_type(unsigned bits);
  Id vector_type(Id element, unsigned count) { return binary_.intern(spv::OpTypeVector, 0, {element, count}); }
  Id pointer_type(spv::StorageClass storage, Id pointee) {
    return binary_.intern(spv::OpTypePointer, 0, {storage, pointee});
  }
  Id bool_type() { return binary_.intern(spv::OpTypeBool, 0); }
  Id u32() { return integer_type(32); }
  Id u64() { return integer_type(64); }
  Id number(Operand value) { return binary_.intern(spv::OpConstant, u32(), {value}); }
  Id holder_of(const llvm::Type* type) { return type->getScalarSizeInBits() > 32 ? u64() : u32(); }
  Id number_in(const llvm::Type* type, uint64_t value);
  Id constant(llvm::Constant& value);
  Id id_of(llvm::Value* value);
  Id emit(spv::Op opcode, Id type, const Operands& operands) {
    return binary_.define(Binary::body, opcode, type, operands);
  }
  Id exact(Id result);
  Id negate(Id condition);
  Id as_integer(llvm::Value* value, bool is_signed);
  Id from_integer(Id bits, llvm::Type* type, bool is_clean = false);
  Id write_instruction(llvm::Instruction& instruction);
  Id write_arithmetic(llvm::BinaryOperator& operation);
  Id write_comparison(llvm::CmpInst& test);
  Id write_cast(llvm::CastInst& cast);
  Id write_bit_cast(llvm::Value* value, llvm::Type* to);

  // write_calls.cpp
  Id write_call(llvm::CallInst& call);
  Id write_math(llvm::CallInst& call);
  Id write_subgroup_operation(llvm::CallInst& call);
  void write_barrier(spv::Scope execution, spv::Scope memory, bool orders_global_memory = true);
  spv::Scope device_scope() const { return is_shader_ ? spv::ScopeQueueFamily : spv::ScopeDevice; }

  // write_matrices.cpp
  Id write_matrix_product(llvm::CallInst& call);
  Id write_matrix_result(llvm::CallInst& call);
  Id matrix_component(const support::MatrixUnit& unit, unsigned operand);

  // write_uniforms.cpp
  Id write_uniform_read(llvm::CallInst& read);
  Id uniform_view(llvm::Type* type);

  // write_memory.cpp
  Id write_access(llvm::Instruction& access);
  Id write_atomic(llvm::Instruction& access, Id pointer, spv::Scope scope);
  spv::Scope memory_scope(detail::Scope scope);
  Id semantics(bool acquires, bool releases, bool is_sequential);
  Id stored_type(llvm::Type* type);
  Id global_pointer(llvm::Type* type, Id address);
  Id shared_pointer(llvm::Type* type, Id index);
  Id shared_view(llvm::Type* type);
  Id read_only_pointer(llvm::Type* type, Id address);
  Id local_pointer(unsigned array, Id index);
  Operands access_operands(const llvm::Instruction& access, bool is_global);

  llvm::Function& function_;
  format::Kernel& kernel_;
  const Target& target_;
  const MemoryPlan& plan_;
  const bool is_shader_;
  bool uses_subgroups_ = false;
  bool orders_memory_ = false;
  llvm::SmallPtrSet<llvm::Type*, 4> shared_types_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;

  struct OpenLoop {
    const llvm::Loop* loop;
    Id merge;
    Targets exits;
  };
  std::vector<OpenLoop> open_loops_;
  // For a block or a loop, the blocks that are written behind its construct, in order.
  llvm::DenseMap<const void*, std::vector<llvm::BasicBlock*>> followers_;
  llvm::DenseSet<const llvm::BasicBlock*> is_follower_;
  Id next_ = 0;

  Binary binary_;
  llvm::DenseMap<const llvm::Value*, Id> ids_;
  llvm::DenseMap<const llvm::PHINode*, Id> phi_variables_;
  llvm::DenseMap<llvm::Type*, Id> shared_views_;
  llvm::DenseMap<llvm::Type*, Id> uniform_views_;
  llvm::DenseMap<Id, Id> read_only_blocks_;
  llvm::DenseMap<unsigned, Id> local_arrays_;
  std::map<spv::BuiltIn, Id> builtins_;
  std::set<unsigned> float_widths_;
  Operands interface_;
  std::array<Id, 3> block_size_{};
  Id shared_size_ = 0;
  Id math_ = 0;
  Id arguments_ = 0;
  Id shared_ = 0;
  Id private_ = 0;
};

}  // namespace pk::compiler
