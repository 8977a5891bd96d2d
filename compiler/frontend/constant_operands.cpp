#include "compiler/frontend/constant_operands.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>

#include "compiler/frontend/shared_casts.hpp"

namespace pk::compiler {
namespace {

using namespace clang;
using llvm::APInt;

// Nothing unless C++ leaves it undefined.
std::optional<APInt> result_of(const BinaryOperator& operation, const ASTContext& context) {
  const bool divides = operation.getOpcode() == BO_Div || operation.getOpcode() == BO_Rem;
  Expr::EvalResult first;
  Expr::EvalResult second;
  if (!(divides || operation.isShiftOp()) || operation.isInstantiationDependent() ||
      !operation.getType()->isIntegerType() || !operation.getRHS()->EvaluateAsInt(second, context))
    return std::nullopt;
  const llvm::APSInt& right = second.Val.getInt();
  const unsigned bits = context.getIntWidth(operation.getType());
  const bool is_special = divides ? right.isZero() || right == -1 : right.uge(bits);
  if (!is_special || !operation.getLHS()->EvaluateAsInt(first, context)) return std::nullopt;
  const llvm::APSInt& left = first.Val.getInt();
  if (!divides) return operation.getOpcode() == BO_Shr && left.isNegative() ? APInt::getAllOnes(bits) : APInt(bits, 0);
  if (right.isZero()) return APInt::getAllOnes(bits);
  if (!left.isMinSignedValue()) return std::nullopt;
  return operation.getOpcode() == BO_Div ? APInt(left) : APInt(bits, 0);
}

// Clang's own evaluator would saturate in a narrow type, and always take a NaN for 0.
bool define_cast(CastExpr& cast, ASTContext& context) {
  llvm::APFloat value(0.0);
  if (cast.getCastKind() != CK_FloatingToIntegral || cast.isInstantiationDependent() ||
      !cast.getSubExpr()->EvaluateAsFloat(value, context))
    return false;
  const bool is_signed = cast.getType()->isSignedIntegerOrEnumerationType();
  const unsigned bits = llvm::alignTo(context.getIntWidth(cast.getType()), 32);
  const QualType wide = context.getIntTypeForBitwidth(bits, is_signed);
  const auto convert = [&](unsigned width) {
    llvm::APSInt result(width, !is_signed);
    bool is_exact = false;
    const auto status = value.convertToInteger(result, llvm::APFloat::rmTowardZero, &is_exact);
    return std::pair{result, status != llvm::APFloat::opInvalidOp};
  };
  if (wide.isNull() || convert(context.getIntWidth(cast.getType())).second) return false;
  const bool sets_top_bit = value.isNaN() && (bits > 32 || context.getTypeSize(cast.getSubExpr()->getType()) > 32);
  cast.setSubExpr(IntegerLiteral::Create(context, sets_top_bit ? APInt::getSignMask(bits) : APInt(convert(bits).first),
                                         wide, cast.getExprLoc()));
  cast.setCastKind(CK_IntegralCast);
  return true;
}

// Clang may have kept the value that it worked out for a `const` variable.
void forget_value(const Decl* declaration) {
  const auto* variable = dyn_cast<VarDecl>(declaration);
  EvaluatedStmt* known = variable != nullptr ? variable->getEvaluatedStmt() : nullptr;
  if (known != nullptr && !known->HasConstantInitialization) known->WasEvaluated = false;
}

// Says whether it changed anything.
bool define_in(Stmt* root, ASTContext& context) {
  SmallVector<Stmt*> statements{root};
  for (size_t index = 0; index < statements.size(); ++index) {
    if (statements[index] != nullptr) append_range(statements, statements[index]->children());
  }
  bool changed = false;
  for (Stmt* statement : reverse(statements)) {
    if (auto* cast = dyn_cast_or_null<CastExpr>(statement)) {
      changed |= define_cast(*cast, context);
      trust_cast_of_shared(*cast, context);
    }
    auto* operation = dyn_cast_or_null<BinaryOperator>(statement);
    const std::optional<APInt> result = operation != nullptr ? result_of(*operation, context) : std::nullopt;
    if (!result) continue;
    operation->setOpcode(BO_Or);
    operation->setLHS(IntegerLiteral::Create(context, *result, operation->getType(), operation->getOperatorLoc()));
    operation->setRHS(operation->getLHS());
    changed = true;
  }
  for (Stmt* statement : statements) {
    if (auto* declarations = dyn_cast_or_null<DeclStmt>(statement); declarations != nullptr && changed)
      llvm::for_each(declarations->decls(), forget_value);
  }
  return changed;
}

}  // namespace

void define_constant_operations(Decl& declaration) {
  if (declaration.isTemplated() || declaration.isInvalidDecl()) return;
  ASTContext& context = declaration.getASTContext();
  if (auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    if (function->doesThisDeclarationHaveABody()) define_in(function->getBody(), context);
    if (auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
      for (CXXCtorInitializer* member : constructor->inits()) define_in(member->getInit(), context);
    }
  } else if (auto* variable = dyn_cast<VarDecl>(&declaration)) {
    if (define_in(variable->getInit(), context)) forget_value(variable);
  } else if (auto* scope = dyn_cast<DeclContext>(&declaration)) {
    for (Decl* member : scope->noload_decls()) define_constant_operations(*member);
  }
}

}  // namespace pk::compiler
