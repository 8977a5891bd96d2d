#include "compiler/frontend/shared_casts.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

namespace pk::compiler {
namespace {

using namespace clang;

// What passes/prepare.cpp gives the dynamic shared memory, and each shared variable whose size is a multiple of it.
constexpr int64_t shared_alignment = 16;

// The variable that an address or a place lies in, where the expression names it.
const VarDecl* variable_under(const Expr* place) {
  place = place->IgnoreParens();
  if (const auto* name = dyn_cast<DeclRefExpr>(place)) return dyn_cast<VarDecl>(name->getDecl());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(place)) return variable_under(element->getBase());
  if (const auto* member = dyn_cast<MemberExpr>(place)) return variable_under(member->getBase());
  if (const auto* cast = dyn_cast<CastExpr>(place); cast != nullptr && cast->getCastKind() != CK_LValueToRValue)
    return variable_under(cast->getSubExpr());
  if (const auto* step = dyn_cast<UnaryOperator>(place);
      step != nullptr && (step->getOpcode() == UO_AddrOf || step->getOpcode() == UO_Deref))
    return variable_under(step->getSubExpr());
  if (const auto* sum = dyn_cast<BinaryOperator>(place); sum != nullptr && sum->isAdditiveOp())
    return variable_under(sum->getLHS()->getType()->isPointerType() ? sum->getLHS() : sum->getRHS());
  return nullptr;
}

// 0 for a type that has none.
int64_t alignment_of(QualType type, const ASTContext& context) {
  return type.isNull() || type->isIncompleteType() || type->isDependentType() || !type->isObjectType()
             ? 0
             : context.getTypeAlignInChars(type).getQuantity();
}

}  // namespace

void trust_cast_of_shared(CastExpr& cast, ASTContext& context) {
  const bool is_reference = cast.getCastKind() == CK_LValueBitCast;
  if (!isa<ExplicitCastExpr>(cast) || (!is_reference && cast.getCastKind() != CK_BitCast)) return;
  Expr* source = cast.getSubExpr();
  const VarDecl* variable = variable_under(source);
  if (variable == nullptr || !variable->hasAttr<CUDASharedAttr>() || variable->getType()->isDependentType()) return;
  if (!variable->hasExternalStorage() &&
      context.getTypeSizeInChars(variable->getType()).getQuantity() % shared_alignment != 0)
    return;
  const QualType accessed = is_reference ? cast.getType() : cast.getType()->getPointeeType();
  const int64_t wanted = alignment_of(accessed, context);
  const int64_t known = alignment_of(is_reference ? source->getType() : source->getType()->getPointeeType(), context);
  if (known == 0 || wanted <= known || wanted > shared_alignment) return;

  const auto converted = [&](Expr* pointer, QualType type) {
    return ImplicitCastExpr::Create(context, type, CK_BitCast, pointer, nullptr, VK_PRValue, {});
  };
  const auto unary = [&](UnaryOperatorKind kind, Expr* operand, QualType type, ExprValueKind category) {
    return UnaryOperator::Create(context, operand, kind, type, category, OK_Ordinary, cast.getExprLoc(), false, {});
  };
  if (!is_reference) {
    cast.setSubExpr(converted(source, context.VoidPtrTy));
    return;
  }
  Expr* address = unary(UO_AddrOf, source, context.getPointerType(source->getType()), VK_PRValue);
  cast.setSubExpr(unary(UO_Deref, converted(converted(address, context.VoidPtrTy), context.getPointerType(accessed)),
                        accessed, VK_LValue));
}

}  // namespace pk::compiler
