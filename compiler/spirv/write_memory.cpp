// Loads, stores and atomics.
#include "compiler/spirv/writer.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace spv;

const std::map<AtomicRMWInst::BinOp, Op> atomic_updates = {
    {AtomicRMWInst::Xchg, OpAtomicExchange}, {AtomicRMWInst::Add, OpAtomicIAdd},    {AtomicRMWInst::Sub, OpAtomicISub},
    {AtomicRMWInst::And, OpAtomicAnd},       {AtomicRMWInst::Or, OpAtomicOr},       {AtomicRMWInst::Xor, OpAtomicXor},
    {AtomicRMWInst::Max, OpAtomicSMax},      {AtomicRMWInst::Min, OpAtomicSMin},    {AtomicRMWInst::UMax, OpAtomicUMax},
    {AtomicRMWInst::UMin, OpAtomicUMin},     {AtomicRMWInst::FAdd, OpAtomicFAddEXT}};

unsigned bytes_of(const Type* type) { return type->getPrimitiveSizeInBits() / 8; }

}  // namespace

Id Writer::stored_type(Type* type) {
  return bytes_of(type) < 4 ? integer_type(type->getIntegerBitWidth()) : type_of(type);
}

Id Writer::global_pointer(Type* type, Id address) {
  if (is_shader_ && bytes_of(type) < 4)
    binary_.require(bytes_of(type) == 1 ? CapabilityStorageBuffer8BitAccess : CapabilityStorageBuffer16BitAccess);
  return emit(
      OpConvertUToPtr,
      pointer_type(is_shader_ ? StorageClassPhysicalStorageBuffer : StorageClassCrossWorkgroup, stored_type(type)),
      {address});
}

// Only a struct's member can say that nothing writes it.
Id Writer::read_only_pointer(Type* type, Id address) {
  const Id pointer = pointer_type(StorageClassPhysicalStorageBuffer, type_of(type));
  Id& block = read_only_blocks_[pointer];
  if (block == 0) {
    block = binary_.define(Binary::globals, OpTypeStruct, 0, {type_of(type)});
    binary_.decorate(block, DecorationBlock);
    binary_.add(Binary::decorations, OpMemberDecorate, {block, 0, DecorationOffset, 0});
    binary_.add(Binary::decorations, OpMemberDecorate, {block, 0, DecorationNonWritable});
  }
  return emit(OpAccessChain, pointer,
              {emit(OpConvertUToPtr, pointer_type(StorageClassPhysicalStorageBuffer, block), {address}), number(0)});
}

// All of shared memory, as an array of one type. Several such views need an explicit layout.
Id Writer::shared_view(Type* type) {
  Id& view = shared_views_[type];
  if (view != 0) return view;
  const unsigned bytes = bytes_of(type);
  // An array may not be empty.
  const Id padded = binary_.intern(OpSpecConstantOp, u32(), {OpIAdd, shared_size_, number(bytes - 1)});
  const Id count = binary_.intern(OpSpecConstantOp, u32(), {OpUDiv, padded, number(bytes)});
  const Id is_empty = binary_.intern(OpSpecConstantOp, bool_type(), {OpIEqual, count, number(0)});
  const Id length = binary_.intern(OpSpecConstantOp, u32(), {OpSelect, is_empty, number(1), count});
  const Id array = binary_.define(Binary::globals, OpTypeArray, 0, {stored_type(type), length});
  const Id block = binary_.define(Binary::globals, OpTypeStruct, 0, {array});
  view = global_variable(block, StorageClassWorkgroup);
  if (shared_types_.size() == 1) return view;

  binary_.require(CapabilityWorkgroupMemoryExplicitLayoutKHR, "SPV_KHR_workgroup_memory_explicit_layout");
  if (bytes < 4)
    binary_.require(bytes == 1 ? CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR
                               : CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
  binary_.decorate(array, DecorationArrayStride, {bytes});
  binary_.decorate(block, DecorationBlock);
  binary_.add(Binary::decorations, OpMemberDecorate, {block, 0, DecorationOffset, 0});
  binary_.decorate(view, DecorationAliased);
  return view;
}

Id Writer::shared_pointer(Type* type, Id index) {
  const Id pointer = pointer_type(StorageClassWorkgroup, stored_type(type));
  if (is_shader_) return emit(OpAccessChain, pointer, {shared_view(type), number(0), index});
  const bool is_declared_type = stored_type(type) == vector_type(u32(), 4);
  return emit(OpInBoundsPtrAccessChain, pointer,
              {is_declared_type ? shared_ : emit(OpBitcast, pointer, {shared_}), index});
}

Id Writer::local_pointer(unsigned array, Id index) {
  const Id element = stored_type(plan_.local_arrays[array].element);
  Id& variable = local_arrays_[array];
  if (variable == 0) {
    const Id type =
        binary_.define(Binary::globals, OpTypeArray, 0, {element, number(plan_.local_arrays[array].length)});
    variable =
        binary_.define(Binary::variables, OpVariable, pointer_type(StorageClassFunction, type), {StorageClassFunction});
  }
  return emit(OpInBoundsAccessChain, pointer_type(StorageClassFunction, element), {variable, index});
}

Operands Writer::access_operands(const Instruction& access, bool is_global) {
  uint32_t mask = access.isVolatile() ? MemoryAccessVolatileMask : MemoryAccessMaskNone;
  Operands operands;
  if (is_global || !is_shader_) {
    mask |= MemoryAccessAlignedMask;
    operands.emplace_back(bytes_of(accessed_type(access)));
  }
  // In Vulkan's memory model, barriers order only the accesses that ask for it.
  if (is_shader_ && (orders_memory_ || access.isVolatile())) mask |= MemoryAccessNonPrivatePointerMask;
  if (is_shader_ && access.isVolatile()) {
    mask |= isa<LoadInst>(access) ? MemoryAccessMakePointerVisibleMask : MemoryAccessMakePointerAvailableMask;
    operands.emplace_back(number(is_global ? device_scope() : ScopeWorkgroup));
  }
  operands.insert(operands.begin(), mask);
  return operands;
}

Scope Writer::memory_scope(detail::Scope scope) {
  if (scope == detail::Scope::block) return ScopeWorkgroup;
  if (scope == detail::Scope::device) return device_scope();
  if (!is_shader_) return ScopeCrossDevice;
  // Vulkan has none wider.
  binary_.require(CapabilityVulkanMemoryModelDeviceScope);
  return ScopeDevice;
}

Id Writer::semantics(bool acquires, bool releases, bool is_sequential) {
  if (!acquires && !releases) return number(MemorySemanticsMaskNone);
  uint32_t mask = is_sequential && !is_shader_ ? MemorySemanticsSequentiallyConsistentMask
                  : acquires && releases       ? MemorySemanticsAcquireReleaseMask
                  : acquires                   ? MemorySemanticsAcquireMask
                                               : MemorySemanticsReleaseMask;
  mask |= MemorySemanticsWorkgroupMemoryMask;
  mask |= is_shader_ ? MemorySemanticsUniformMemoryMask : MemorySemanticsCrossWorkgroupMemoryMask;
  if (is_shader_ && acquires) mask |= MemorySemanticsMakeVisibleMask;
  if (is_shader_ && releases) mask |= MemorySemanticsMakeAvailableMask;
  return number(mask);
}

Id Writer::write_atomic(Instruction& access, Id pointer, Scope scope) {
  Type* type = accessed_type(access);
  if (type->isIntegerTy(64)) binary_.require(CapabilityInt64Atomics);
  if (type->isFloatingPointTy())
    binary_.require(type->isFloatTy() ? CapabilityAtomicFloat32AddEXT : CapabilityAtomicFloat64AddEXT,
                    "SPV_EXT_shader_atomic_float_add");
  const AtomicOrdering ordering = synchronization_of(access).ordering;
  const bool acquires = isAcquireOrStronger(ordering) && !isa<StoreInst>(access);
  const bool releases = isReleaseOrStronger(ordering) && !isa<LoadInst>(access);
  const Id order = semantics(acquires, releases, acquires && releases && ordering != AtomicOrdering::AcquireRelease);
  const auto operand = [&](unsigned index) { return id_of(access.getOperand(index)); };
  if (isa<LoadInst>(access)) return emit(OpAtomicLoad, type_of(type), {pointer, number(scope), order});
  if (isa<CallInst>(access))
    return emit(OpAtomicCompareExchange, type_of(type),
                {pointer, number(scope), order, semantics(acquires, false, false), operand(2), operand(1)});
  if (auto* update = dyn_cast<AtomicRMWInst>(&access))
    return emit(atomic_updates.at(update->getOperation()), type_of(type), {pointer, number(scope), order, operand(1)});
  binary_.add(Binary::body, OpAtomicStore, {pointer, number(scope), order, operand(0)});
  return 0;
}

Id Writer::write_access(Instruction& access) {
  const auto* place = cast<CallInst>(accessed_pointer(access)->get());
  const StringRef kind = callee_name(place);
  const Id position = id_of(place->getArgOperand(0));
  if (kind == argument_place) return argument_word(position);
  Type* type = accessed_type(access);
  if (is_shader_ && kind == global_place && bytes_of(type) >= 4 && access.hasMetadata(LLVMContext::MD_invariant_load))
    return emit(OpLoad, type_of(type), {read_only_pointer(type, position), MemoryAccessAlignedMask, bytes_of(type)});
  const Id pointer = kind == global_place  ? global_pointer(type, position)
                     : kind == local_place ? local_pointer(constant_argument(*place, 1), position)
                     : kind == shared_place
                         ? shared_pointer(type, position)
                         : emit(OpInBoundsAccessChain, pointer_type(StorageClassFunction, u32()), {private_, position});
  if (access.isAtomic() || isa<CallInst>(access))
    return write_atomic(access, pointer,
                        kind == global_place ? memory_scope(synchronization_of(access).scope) : ScopeWorkgroup);

  Operands operands =
      kind == private_place || kind == local_place ? Operands{} : access_operands(access, kind == global_place);
  const auto convert = [&](Id value, Id to) { return bytes_of(type) < 4 ? emit(OpUConvert, to, {value}) : value; };
  if (isa<StoreInst>(access)) {
    binary_.add(Binary::body, OpStore, {pointer, convert(id_of(access.getOperand(0)), stored_type(type))}, {},
                operands);
    return 0;
  }
  operands.insert(operands.begin(), pointer);
  return convert(emit(OpLoad, stored_type(type), operands), u32());
}

}  // namespace pk::compiler
