// One lane's share of a matrix, and what can be done with it in any layout.
#pragma once

#include <polykern/detail/matrix_kind.h>

#include "compiler/passes/utilities.hpp"
#include "compiler/target.hpp"
#include "support/matrix_unit.hpp"

namespace pk::compiler {

using detail::MatrixElement;
using detail::MatrixKind;
using detail::MatrixUse;
using support::MatrixAxis;
using support::MatrixLayout;
using support::MatrixShape;
using support::MatrixUnit;

using Scalars = llvm::SmallVector<llvm::Value*, 16>;

inline constexpr llvm::StringLiteral matrix_load_name = "__pk_matrix_load";
inline constexpr llvm::StringLiteral matrix_store_name = "__pk_matrix_store";
inline constexpr llvm::StringLiteral matrix_product_name = "__pk_matrix_multiply_add";

// The kind of the operand that the argument `pointer` of a primitive points to.
MatrixKind kind_of(const llvm::CallInst& primitive, unsigned pointer);
inline MatrixShape shape_of(MatrixKind kind) { return {kind.m, kind.n, kind.k}; }
inline unsigned bits_of(MatrixElement element) { return support::matrix_types.at(static_cast<size_t>(element)).bits; }

// Elements of under 32 bits are integers here, and several share a register.
struct Fragment {
  MatrixElement element;
  MatrixLayout layout;
  Scalars elements;
};

llvm::Type* element_type(Builder& builder, MatrixElement element);
llvm::Type* register_type(Builder& builder, MatrixElement element);
unsigned elements_per_register(MatrixElement element);
Scalars pack(Builder& builder, MatrixElement element, llvm::ArrayRef<llvm::Value*> elements);
Scalars unpack(Builder& builder, MatrixElement element, llvm::ArrayRef<llvm::Value*> registers);

// From and to the lane's own array.
Fragment read_elements(Builder& builder, llvm::Value* array, MatrixElement element, const MatrixLayout& layout);
void write_elements(Builder& builder, llvm::Value* array, const Fragment& fragment);

// From and to the whole matrix in memory.
Fragment load_fragment(Builder& builder, MatrixKind kind, const MatrixLayout& layout, llvm::Value* memory,
                       llvm::Value* stride);
void store_fragment(Builder& builder, MatrixKind kind, const Fragment& fragment, llvm::Value* memory,
                    llvm::Value* stride);

// The part of a position along `axis` that is given by `number`, whose bits are `letters`.
unsigned position_along(MatrixAxis axis, llvm::StringRef letters, unsigned number);

// Keeps the first of an element's places in a lane.
Fragment without_repeats(const Fragment& fragment);

// The same matrix in another layout, which may be that of a larger matrix. Further rows of A and columns of B repeat
// the first ones, and further depth is zero. It may split the builder's block.
Fragment rearrange(Builder& builder, const Target& target, const Fragment& from, const MatrixLayout& to);

// An element, or a vector of them, as the float, double or int in which products are summed.
llvm::Value* widen(Builder& builder, MatrixElement element, llvm::Value* value);
llvm::Value* multiply_add(Builder& builder, const Target& target, llvm::Value* a, llvm::Value* b, llvm::Value* c);

void sync_warp(Builder& builder);

// A loop that stays one. The builder must stand before an instruction, and does so again afterwards.
void repeat(Builder& builder, unsigned count, llvm::function_ref<void(llvm::Value* index)> body);
void forbid_unrolling(llvm::Instruction& latch);

// Whether the compiler schedules the lanes of a warp, so that each warp operation is a site.
inline bool schedules_lanes(const Target& target) { return !target.has_native_warps(); }

}  // namespace pk::compiler
