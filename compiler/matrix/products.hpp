// The ways to multiply matrices. Each has a file.
#pragma once

#include "compiler/matrix/fragment.hpp"

namespace pk::compiler {

// a * b + c. The accumulator's elements are of the type in which the sums are made.
struct Product {
  MatrixShape shape;
  Fragment a, b, c;
};

// tiling.cpp: the layout in which the target keeps a fragment, and a product as several of a smaller unit's.
MatrixLayout layout_of(MatrixKind kind, llvm::ArrayRef<MatrixUnit> units);
const MatrixUnit* best_unit(llvm::ArrayRef<MatrixUnit> units, MatrixShape shape,
                            llvm::function_ref<bool(const MatrixUnit&)> is_usable);
using Elements = llvm::ArrayRef<llvm::Value*>;
using Instructor = llvm::function_ref<Scalars(Elements a, Elements b, Elements c)>;
Fragment multiply_in_tiles(Builder& builder, const Target& target, const Product& product, const MatrixUnit& unit,
                           Instructor instruction);

// split_tf32.cpp
Fragment multiply_as_bfloat16(Builder& builder, const Product& product,
                              llvm::function_ref<Fragment(const Product&)> multiply);

// cpu_product.cpp
inline constexpr llvm::StringLiteral cpu_scratch_name = "__pk_matrix_scratch";
Fragment multiply_on_cpu(Builder& builder, const Target& target, const Product& product);

// nvidia.cpp: replaces a primitive whose operands are in the target's own layout.
void lower_to_wmma(llvm::CallInst& primitive);

// order_accesses.cpp
void add_meeting(Builder& builder);

}  // namespace pk::compiler
