// Kernels stay together if they could tell that they are apart: through a variable, or through a function's address.
// Whatever else they have in common is copied.
#include "compiler/programs/pieces.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <polykern/detail/messages.h>

#include "compiler/passes/passes.hpp"
#include "compiler/programs/stored_code.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

struct Piece {
  SetVector<GlobalObject*> objects;
  format::Image interface;
  DenseMap<uint32_t, uint32_t> type_indices;  // of the whole module's types, in `interface`
};

// Libraries keep empty constants as tags, which every kernel uses.
bool has_identity(const GlobalVariable& variable) {
  if (variable.isDeclaration() || is_shared(&variable)) return false;
  if (!variable.isConstant() || variable.isExternallyInitialized()) return true;
  return !variable.hasGlobalUnnamedAddr() && variable.getDataLayout().getTypeAllocSize(variable.getValueType()) > 1;
}

bool deals_in_function_pointers(Function& function) {
  return function.hasAddressTaken() || any_of(all<CallBase>(function), std::mem_fn(&CallBase::isIndirectCall));
}

uint32_t copy_type(Piece& piece, const format::Image& whole, uint32_t index) {
  const auto [entry, is_new] = piece.type_indices.try_emplace(index, piece.interface.types.size());
  const uint32_t place = entry->second;
  if (!is_new) return place;
  piece.interface.types.emplace_back();
  format::Type type = whole.types[index];
  if (type.element != format::none) type.element = copy_type(piece, whole, type.element);
  for (format::Field& field : type.fields) field.type = copy_type(piece, whole, field.type);
  piece.interface.types[place] = std::move(type);
  return place;
}

std::string store_piece(const Module& module, const Piece& piece) {
  ValueToValueMapTy copies;
  const std::unique_ptr<Module> copy = CloneModule(module, copies, [&](const GlobalValue* value) {
    return piece.objects.contains(const_cast<GlobalObject*>(value->getAliaseeObject()));
  });
  for (GlobalObject& object : make_early_inc_range(copy->global_objects())) {
    if (object.isDeclaration() && object.use_empty()) object.eraseFromParent();
  }
  return store_code(*copy, piece.interface);
}

}  // namespace

void split_into_pieces(Program& program) {
  Module& module = *program.module;
  format::Image& image = program.image;
  SetVector<GlobalObject*> roots;
  for (const format::Kernel& kernel : image.kernels) roots.insert(&program.function(kernel));
  for (const format::Variable& variable : image.variables) roots.insert(module.getNamedGlobal(variable.symbol));
  DenseSet<const GlobalObject*> with_pointers;
  for (Function& function : module) {
    if (deals_in_function_pointers(function)) with_pointers.insert(&function);
  }

  EquivalenceClasses<const void*> together;
  DenseMap<GlobalObject*, SetVector<GlobalObject*>> used;
  for (GlobalObject* root : roots) {
    together.insert(root);
    for (GlobalObject* object : used[root] = reachable(*root)) {
      const auto* variable = dyn_cast<GlobalVariable>(object);
      if (roots.contains(object) || (variable != nullptr && has_identity(*variable))) together.unionSets(root, object);
      if (with_pointers.contains(object)) together.unionSets(root, &with_pointers);
    }
  }

  MapVector<const void*, Piece> pieces;
  const auto place = [&](GlobalObject* root) {
    const auto entry = pieces.try_emplace(together.getLeaderValue(root)).first;
    entry->second.objects.insert_range(used[root]);
    return std::pair(&entry->second, static_cast<uint32_t>(entry - pieces.begin()));
  };
  for (format::Kernel& kernel : image.kernels) {
    const auto [piece, index] = place(&program.function(kernel));
    for (format::Field& parameter : piece->interface.kernels.emplace_back(kernel).parameters) {
      kernel.argument_size = alignTo(parameter.offset + image.types[parameter.type].size, sizeof(uint64_t));
      parameter.type = copy_type(*piece, image, parameter.type);
    }
    kernel.code = index;
    kernel.launch_fields.assign(static_cast<size_t>(detail::LaunchField::count), format::none);
  }
  for (format::Variable& variable : image.variables) {
    const auto [piece, index] = place(module.getNamedGlobal(variable.symbol));
    piece->interface.variables.emplace_back(variable).type = copy_type(*piece, image, variable.type);
    variable.offset = index;
  }
  for (const auto& [leader, piece] : pieces) image.codes.push_back(store_piece(module, piece));
}

}  // namespace pk::compiler
