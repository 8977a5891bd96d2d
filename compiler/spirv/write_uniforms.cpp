// Reads of the uniform buffer, which is an array of words, of pairs of them and of quadruples.
#include <polykern/detail/messages.h>

#include "compiler/spirv/uniforms.hpp"
#include "compiler/spirv/writer.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace spv;

// The specialisation constants of docs/kernel-abi.md.
constexpr unsigned address_offset_constant = 11;
constexpr unsigned size_constant = 12;

}  // namespace

Id Writer::uniform_view(Type* type) {
  if (uniform_views_.empty()) {
    specialized(address_offset_constant, kernel_.launch_fields.at(static_cast<size_t>(detail::LaunchField::variables)));
    specialized(size_constant, plan_.uniform_size);
  }
  Id& view = uniform_views_[type];
  if (view != 0) return view;
  const unsigned bytes = type->getPrimitiveSizeInBits() / 8;
  const Id array = binary_.define(Binary::globals, OpTypeArray, 0, {type_of(type), number(plan_.uniform_size / bytes)});
  const Id block = binary_.define(Binary::globals, OpTypeStruct, 0, {array});
  view = global_variable(block, StorageClassUniform);
  binary_.decorate(array, DecorationArrayStride, {bytes});
  binary_.decorate(block, DecorationBlock);
  binary_.add(Binary::decorations, OpMemberDecorate, {block, 0, DecorationOffset, 0});
  binary_.decorate(view, DecorationDescriptorSet, {0});
  binary_.decorate(view, DecorationBinding, {0});
  return view;
}

Id Writer::write_uniform_read(CallInst& read) {
  const Id type = type_of(read.getType());
  return emit(OpLoad, type,
              {emit(OpAccessChain, pointer_type(StorageClassUniform, type),
                    {uniform_view(read.getType()), number(0), id_of(read.getArgOperand(0))})});
}

}  // namespace pk::compiler
