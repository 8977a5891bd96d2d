#include "compiler/frontend/left_out.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/frontend/absent_classes.hpp"
#include "compiler/frontend/scopes.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

using namespace clang;
using Kind = DeclaredName::Kind;

// Where a lookup would have met a left-out name, compared with what it found instead.
enum class Meeting : uint8_t { never, beside, before };

class Finder : public DynamicRecursiveASTVisitor {
 public:
  Finder(ASTContext& context, ArrayRef<const LeftOut*> names) : context_(context) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
    for (const LeftOut* name : names) {
      names_[name->name].push_back(name);
      if (name->kind == Kind::class_type) absent_.left_out.insert(name->name);
    }
  }

  std::vector<PoisonedUse> run() {
    const TranslationUnitDecl* unit = context_.getTranslationUnitDecl();
    for (Decl* declaration : llvm::to_vector(unit->noload_decls())) {
      if (!is_built_in(declaration->getLocation())) TraverseDecl(declaration);
    }
    // This loads the whole prelude, which takes longer than a small compile.
    if (library_may_look()) {
      in_library_ = true;
      for (Decl* declaration : unit->decls()) {
        if (is_built_in(declaration->getLocation())) TraverseDecl(declaration);
      }
    }
    for (const PoisonedUse& use : on_members_) {
      if (used_classes_.contains(use.name->scope)) (is_special(*use.name) ? calls_ : uses_).push_back(use);
    }
    for (const PoisonedUse& call : calls_) {
      if (!absent_.rule_out_call(*call.name)) uses_.push_back(call);
    }
    llvm::erase_if(uses_, [&](const PoisonedUse& use) { return absent_.rule_out_match(*use.name); });
    return uses_;
  }

  bool TraverseDecl(Decl* declaration) override {
    if (declaration == nullptr) return true;
    const auto* own = dyn_cast<DeclContext>(declaration);
    const llvm::SaveAndRestore scope(scope_, own != nullptr ? own : declaration->getDeclContext());
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseStmt(Stmt* statement) override {
    const llvm::SaveAndRestore body(in_body_, in_body_ || isa_and_nonnull<CompoundStmt>(statement));
    return DynamicRecursiveASTVisitor::TraverseStmt(statement);
  }

  bool TraverseTypeLoc(TypeLoc type, bool with_qualifier) override {
    const llvm::SaveAndRestore inside(
        unevaluated_, unevaluated_ + (type && (type.getAs<DecltypeTypeLoc>() || type.getAs<TypeOfExprTypeLoc>())));
    return DynamicRecursiveASTVisitor::TraverseTypeLoc(type, with_qualifier);
  }

  bool dataTraverseStmtPre(Stmt* statement) override {
    unevaluated_ += static_cast<int>(isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr>(statement));
    return true;
  }

  bool dataTraverseStmtPost(Stmt* statement) override {
    unevaluated_ -= static_cast<int>(isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr>(statement));
    return true;
  }

  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc& argument) override {
    if (argument.getArgument().getKind() == TemplateArgument::Type) note_use(argument.getArgument().getAsType());
    const llvm::SaveAndRestore inside(in_template_argument_, true);
    return DynamicRecursiveASTVisitor::TraverseTemplateArgumentLoc(argument);
  }

  bool TraverseNestedNameSpecifierLoc(NestedNameSpecifierLoc qualifier) override {
    if (qualifier && qualifier.getNestedNameSpecifier().getKind() == NestedNameSpecifier::Kind::Namespace) {
      const auto [space, prefix] = qualifier.getNestedNameSpecifier().getAsNamespaceAndPrefix();
      look_up(space, prefix, qualifier.getLocalBeginLoc());
    }
    return DynamicRecursiveASTVisitor::TraverseNestedNameSpecifierLoc(qualifier);
  }

  bool VisitTypeDecl(TypeDecl* type) override {
    if (!in_library_ && type->getIdentifier() != nullptr) absent_.remaining.insert(type->getName());
    return true;
  }

  bool VisitDecompositionDecl(DecompositionDecl* binding) override {
    for (const LeftOut* name : named("tuple_size")) uses_.push_back({binding->getLocation(), name});
    return true;
  }

  bool VisitUsingDirectiveDecl(UsingDirectiveDecl* directive) override {
    nominated_.insert(directive->getNominatedNamespace()->getName());
    return true;
  }

  bool VisitUsingDecl(UsingDecl* declaration) override {
    for (const UsingShadowDecl* shadow : declaration->shadows()) {
      look_up(shadow->getTargetDecl(), declaration->getQualifier(), declaration->getLocation());
    }
    return true;
  }

  bool VisitClassTemplateSpecializationDecl(ClassTemplateSpecializationDecl* instance) override {
    if (!instance->hasDefinition() || instance->isExplicitSpecialization()) return true;
    for (const LeftOut* name : named(instance->getName())) {
      const Decl* only = name->kind == Kind::class_specialization ? aliased(*name, *instance) : nullptr;
      if (name->kind == Kind::class_specialization && (only == nullptr || declaresSameEntity(only, instance))) {
        uses_.push_back({instance->getPointOfInstantiation(), name});
      }
    }
    return ask_if_invocable(*instance);
  }

  bool VisitVarTemplateSpecializationDecl(VarTemplateSpecializationDecl* instance) override {
    return ask_if_invocable(*instance);
  }

  bool VisitConceptSpecializationExpr(ConceptSpecializationExpr* use) override {
    if (!use->isValueDependent() && !use->isSatisfied() && is_built_in(use->getNamedConcept()->getLocation())) {
      ask_library(use->getTemplateArguments(), use->getExprLoc());
    }
    return true;
  }

  bool VisitConceptReference(ConceptReference* use) override {
    return look_up(use->getFoundDecl(), use->getNestedNameSpecifierLoc().getNestedNameSpecifier(), use->getLocation());
  }

  bool VisitExpr(Expr* expression) override {
    note_use(expression->getType());
    return true;
  }

  bool VisitCallExpr(CallExpr* call) override {
    if (call->usesADL()) by_argument_.insert(call->getCallee()->IgnoreParenImpCasts());
    if (unevaluated_ > 0 && !in_library_ && call->getDirectCallee() != nullptr &&
        call->getDirectCallee()->isVariadic()) {
      // `...` takes what could not be converted.
      for (const StringRef special : {constructor_name, conversion_name}) {
        for (const LeftOut* name : named(special)) calls_.push_back({call->getExprLoc(), name});
      }
    }
    if (isa<CXXOperatorCallExpr>(call) && call->getNumArgs() > 0 && call->getDirectCallee() != nullptr) {
      look_up(name_of(call->getDirectCallee()->getDeclName()), call->getDirectCallee(),
              class_of(call->getArg(0)->getType()), call->getExprLoc(), true);
    } else if (call->getCallee()->isTypeDependent() &&
               !isa<OverloadExpr, CXXDependentScopeMemberExpr>(call->getCallee())) {
      look_up_later(operator_name("()"), call->getExprLoc());
    }
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr* use) override {
    const bool is_operator = !use->getDecl()->getDeclName().isIdentifier();
    return look_up(use->getFoundDecl(), use->getQualifier(), use->getLocation(),
                   is_operator || by_argument_.contains(use));
  }

  bool VisitMemberExpr(MemberExpr* use) override {
    const CXXRecordDecl* object = use->hasQualifier() ? use->getQualifier().getAsRecordDecl()
                                                      : class_of(use->getBase()->IgnoreImpCasts()->getType());
    return look_up(name_of(use->getMemberDecl()->getDeclName()), use->getFoundDecl().getDecl(), object,
                   use->getExprLoc());
  }

  bool VisitOverloadExpr(OverloadExpr* use) override {
    if (!use->getQualifier()) look_up_later(name_of(use->getName()), use->getNameLoc(), /*may_be_member=*/false);
    return use->getNumDecls() == 0 || look_up(*use->decls_begin(), use->getQualifier(), use->getNameLoc(), true);
  }

  bool VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr* use) override {
    return look_up_later(name_of(use->getMember()), use->getMemberLoc());
  }

  bool VisitDependentScopeDeclRefExpr(DependentScopeDeclRefExpr* use) override {
    return is_template_id(use->getQualifier()) || look_up_later(name_of(use->getDeclName()), use->getLocation());
  }

  bool VisitCXXUnresolvedConstructExpr(CXXUnresolvedConstructExpr* use) override {
    return use->getNumArgs() == 0 || look_up_later(constructor_name, use->getExprLoc());
  }

  bool VisitExplicitCastExpr(ExplicitCastExpr* use) override {
    return !use->getSubExpr()->isTypeDependent() || look_up_later(conversion_name, use->getExprLoc());
  }

  bool VisitArraySubscriptExpr(ArraySubscriptExpr* use) override { return use_operator("[]", *use, {use->getLHS()}); }

  bool VisitUnaryOperator(UnaryOperator* use) override {
    return use_operator(UnaryOperator::getOpcodeStr(use->getOpcode()), *use, {use->getSubExpr()});
  }

  bool VisitBinaryOperator(BinaryOperator* use) override {
    return use_operator(use->getOpcodeStr(), *use, {use->getLHS(), use->getRHS()});
  }

  bool VisitTypeTraitExpr(TypeTraitExpr* trait) override {
    // One more constructor, conversion or assignment can only make these true.
    if (trait->isValueDependent() ||
        !llvm::is_contained({TT_IsConstructible, BTT_IsConvertible, BTT_IsConvertibleTo, BTT_IsAssignable},
                            trait->getTrait()) ||
        trait->getBoolValue())
      return true;
    SmallVector<const CXXRecordDecl*> classes;
    for (const TypeSourceInfo* type : trait->getArgs()) {
      classes.push_back(type->getType().getNonReferenceType()->getAsCXXRecordDecl());
      // The library's wrappers ask about themselves all the time.
      if (classes.back() != nullptr && classes.back()->isInStdNamespace()) return true;
    }
    if (classes.size() > 1 && llvm::all_equal(classes)) return true;
    for (const std::string& special : {constructor_name.str(), conversion_name.str(), operator_name("=")}) {
      for (const LeftOut* name : named(special)) {
        if ((classes.size() > 1 || name->has_default_arguments) &&
            llvm::any_of(classes, [&](const CXXRecordDecl* record) { return is_or_inherits(record, name->scope); }))
          calls_.push_back({trait->getExprLoc(), name});
      }
    }
    return true;
  }

  bool VisitTagTypeLoc(TagTypeLoc type) override {
    // Pointers to a class are the same without its definition.
    const TagDecl* tag = type.getDecl();
    if (tag->getDefinition() == nullptr && !in_template_argument_) return true;
    return look_up(tag, type.getQualifierLoc().getNestedNameSpecifier(), type.getNameLoc());
  }

  bool VisitTypedefTypeLoc(TypedefTypeLoc type) override {
    return look_up(type.getDecl(), type.getQualifierLoc().getNestedNameSpecifier(), type.getNameLoc());
  }

  bool VisitUsingTypeLoc(UsingTypeLoc type) override {
    return look_up(type.getDecl(), type.getQualifierLoc().getNestedNameSpecifier(), type.getNameLoc());
  }

  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc type) override {
    const TemplateName name = type.getTypePtr()->getTemplateName();
    if (const DependentTemplateName* dependent = name.getAsDependentTemplateName()) {
      const IdentifierInfo* identifier = dependent->getName().getIdentifier();
      return identifier == nullptr || look_up_later(identifier->getName(), type.getTemplateNameLoc());
    }
    return look_up(name.getAsTemplateDecl(), type.getQualifierLoc().getNestedNameSpecifier(),
                   type.getTemplateNameLoc());
  }

  bool VisitDeducedTemplateSpecializationTypeLoc(DeducedTemplateSpecializationTypeLoc type) override {
    const TemplateDecl* found = type.getTypePtr()->getTemplateName().getAsTemplateDecl();
    for (const LeftOut* guide : named(deduction_guide_name)) {
      if (found != nullptr && found->getName() == guide->scope) uses_.push_back({type.getTemplateNameLoc(), guide});
    }
    return look_up(found, type.getQualifierLoc().getNestedNameSpecifier(), type.getTemplateNameLoc());
  }

  bool VisitDependentNameTypeLoc(DependentNameTypeLoc type) override {
    return is_template_id(type.getTypePtr()->getQualifier()) ||
           look_up_later(type.getTypePtr()->getIdentifier()->getName(), type.getNameLoc());
  }

 private:
  ArrayRef<const LeftOut*> named(StringRef name) const {
    const auto found = names_.find(name);
    return found != names_.end() ? ArrayRef(found->second) : ArrayRef<const LeftOut*>();
  }

  bool is_built_in(SourceLocation place) const {
    const SourceManager& sources = context_.getSourceManager();
    return place.isInvalid() || sources.isLoadedSourceLocation(sources.getExpansionLoc(place)) ||
           sources.isInSystemHeader(place) ||
           sources.getFilename(sources.getExpansionLoc(place)).starts_with(resource_root);
  }

  // `Trait<T>::name` is looked up in a class that the source names, if that has been left in.
  bool is_template_id(NestedNameSpecifier qualifier) const {
    if (qualifier.getKind() != NestedNameSpecifier::Kind::Type) return false;
    const auto* type = qualifier.getAsType()->getAs<TemplateSpecializationType>();
    const TemplateDecl* found = type != nullptr ? type->getTemplateName().getAsTemplateDecl() : nullptr;
    return found != nullptr && llvm::none_of(names_, [&](const auto& entry) {
             return llvm::any_of(entry.second, [&](const LeftOut* name) { return name->scope == found->getName(); });
           });
  }

  const Decl* aliased(const LeftOut& name, const Decl& instance) const {
    for (const DeclContext* scope = instance.getDeclContext(); scope != nullptr && !name.alias.empty();
         scope = scope->getParent()) {
      const auto found = scope->getRedeclContext()->lookup(&context_.Idents.get(name.alias));
      if (const auto* alias = found.find_first<TypeAliasDecl>()) return class_of(alias->getUnderlyingType());
    }
    return nullptr;
  }

  void note_use(QualType type) {
    SmallVector<const DeclContext*> scopes;
    if (const CXXRecordDecl* record = class_of(type); record != nullptr && !record->Encloses(scope_)) {
      add_with_bases(record, nullptr, scopes);
    }
    for (const DeclContext* scope : scopes) used_classes_.insert(name_of(scope));
  }

  // The library's templates see specializations, constexpr functions, and members without a name.
  bool library_may_look() const {
    return llvm::any_of(names_, [&](const auto& entry) {
      return llvm::any_of(entry.second, [&](const LeftOut* name) {
        if (name->kind == Kind::class_specialization || name->kind == Kind::function)
          return !absent_.rule_out_match(*name);
        return is_special(*name) && name->is_member && used_classes_.contains(name->scope) &&
               !absent_.rule_out_call(*name);
      });
    });
  }

  static bool is_special(const LeftOut& name) { return !isValidAsciiIdentifier(name.name); }

  // The traits of calls are built on one of Clang's own functions, which has no node of its own.
  template <class Instance>
  bool ask_if_invocable(const Instance& instance) {
    if (instance.isInStdNamespace() && instance.getName().contains("invocable") &&
        !is_built_in(instance.getPointOfInstantiation())) {
      ask_library(instance.getTemplateArgs().asArray(), instance.getPointOfInstantiation());
    }
    return true;
  }

  // A question to the library about what these types can do, whose failed attempts leave no trace.
  void ask_library(ArrayRef<TemplateArgument> arguments, SourceLocation place) {
    for (const TemplateArgument& argument : arguments) {
      if (argument.getKind() == TemplateArgument::Pack) ask_library(argument.getPackAsArray(), place);
      const CXXRecordDecl* record =
          argument.getKind() == TemplateArgument::Type ? class_of(argument.getAsType()) : nullptr;
      if (record == nullptr || is_built_in(record->getLocation())) continue;
      for (const auto& entry : names_) {
        for (const LeftOut* name : entry.second) {
          if (is_special(*name) && name->name != constructor_name &&
              (!name->is_member || is_or_inherits(record, name->scope)))
            calls_.push_back({place, name});
        }
      }
    }
  }

  bool use_operator(StringRef spelling, const Expr& use, ArrayRef<const Expr*> operands) {
    for (const Expr* operand : operands) {
      const QualType type = operand->IgnoreUnlessSpelledInSource()->getType();
      if (operand->isTypeDependent()) return look_up_later(operator_name(spelling), use.getExprLoc());
      // The built-in operator was chosen, after a conversion.
      if (const TagDecl* tag = type.isNull() ? nullptr : type->getAsTagDecl()) {
        look_up(operator_name(spelling), tag, dyn_cast<CXXRecordDecl>(tag), use.getExprLoc(), true);
      }
    }
    return true;
  }

  // A lookup that waits for template arguments. One in a function's body is checked in each instance.
  // Elsewhere its failure is no error, and leaves nothing to check.
  bool look_up_later(StringRef spelling, SourceLocation place, bool may_be_member = true) {
    if (in_library_ || (in_body_ && unevaluated_ == 0)) return true;
    for (const LeftOut* name : named(spelling)) {
      const bool is_function = name->kind == Kind::host_function || name->kind == Kind::function;
      if (name->is_member && (may_be_member || !isValidAsciiIdentifier(spelling))) {
        on_members_.push_back({place, name});
      } else if (!name->is_member && is_function && (!may_be_member || !isValidAsciiIdentifier(spelling)) &&
                 (unevaluated_ > 0 || name->kind == Kind::function)) {
        calls_.push_back({place, name});
      }
    }
    return true;
  }

  bool look_up(const NamedDecl* found, NestedNameSpecifier qualifier, SourceLocation place, bool by_argument = false) {
    if (found == nullptr) return true;
    const DeclContext* within = nullptr;
    if (qualifier.getKind() == NestedNameSpecifier::Kind::Global) {
      within = context_.getTranslationUnitDecl();
    } else if (qualifier.getKind() == NestedNameSpecifier::Kind::Namespace) {
      within = qualifier.getAsNamespaceAndPrefix().Namespace->getNamespace();
    } else if (qualifier) {
      within = qualifier.getAsRecordDecl();
      if (within == nullptr) return true;
    }
    return look_up(name_of(found->getDeclName()), found, within, place, by_argument);
  }

  // `within` is the class or namespace that was searched, or null for an unqualified name.
  bool look_up(StringRef spelling, const NamedDecl* found, const DeclContext* within, SourceLocation place,
               bool by_argument = false) {
    if (named(spelling).empty() || found->isTemplateParameter() || isa<ParmVarDecl>(found) ||
        found->getDeclContext()->getRedeclContext()->isFunctionOrMethod() ||
        (in_library_ && is_built_in(found->getLocation())))
      return true;
    const bool is_call = by_argument || found->getUnderlyingDecl()->getAsFunction() != nullptr;
    for (const LeftOut* name : named(spelling)) {
      if (name->kind == Kind::class_specialization) continue;
      Meeting meeting = meet(*name, *found, within);
      const bool is_function = name->kind == Kind::host_function || name->kind == Kind::function;
      const bool arguments_count = by_argument || (within == nullptr && !found->isCXXClassMember());
      if (is_function && is_call && !name->is_member && arguments_count && meeting == Meeting::never) {
        meeting = Meeting::beside;
      }
      if (meeting == Meeting::never) continue;
      // Device code never calls a host function, so as one overload of several it shows only in types.
      const bool hides = meeting == Meeting::before && !by_argument && !name->is_friend;
      if (!is_function || !is_call || hides) {
        uses_.push_back({place, name});
      } else if (name->kind == Kind::function || unevaluated_ > 0) {
        calls_.push_back({place, name});
      }
    }
    return true;
  }

  Meeting meet(const LeftOut& name, const NamedDecl& found, const DeclContext* within) const {
    const DeclContext* home = named_scope(found.getDeclContext());
    for (const DeclContext* scope = within != nullptr ? within : scope_; scope != nullptr; scope = scope->getParent()) {
      scope = named_scope(scope);
      SmallVector<const DeclContext*> searched;
      add_with_bases(scope, home, searched);
      for (const DeclContext* one : searched) {
        if (name_of(one) == name.scope) return one == home || is_nominated(home) ? Meeting::beside : Meeting::before;
      }
      if (within != nullptr || llvm::is_contained(searched, home)) break;
    }
    return !home->isRecord() && nominated_.contains(name.scope) ? Meeting::beside : Meeting::never;
  }

  bool is_nominated(const DeclContext* scope) const {
    return scope->isNamespace() && nominated_.contains(name_of(scope));
  }

  ASTContext& context_;
  llvm::StringMap<std::vector<const LeftOut*>> names_;
  std::vector<PoisonedUse> uses_;
  std::vector<PoisonedUse> calls_;       // these count only if the function can be called
  std::vector<PoisonedUse> on_members_;  // and these only if other code uses the member's class
  AbsentClasses absent_;
  llvm::StringSet<> used_classes_;
  llvm::StringSet<> nominated_;  // by using-directives
  llvm::DenseSet<const Expr*> by_argument_;
  const DeclContext* scope_ = nullptr;
  int unevaluated_ = 0;
  bool in_body_ = false;
  bool in_template_argument_ = false;
  bool in_library_ = false;
};

}  // namespace

std::vector<PoisonedUse> find_poisoned_uses(clang::ASTContext& context, llvm::ArrayRef<const LeftOut*> names) {
  return Finder(context, names).run();
}

}  // namespace pk::compiler
