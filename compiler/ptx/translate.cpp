// call asm "@p add.u32 $0, $0, $1;"   ->   call @statement(...), which loads and stores registers and calls the library
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/passes/passes.hpp"
#include "compiler/ptx/instructions.hpp"
#include "compiler/ptx/intrinsics.hpp"
#include "compiler/ptx/ptx.hpp"
#include "compiler/ptx/versions.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace ptx;

// Builds the body of a function that does what one `asm` statement does.
class Translation {
 public:
  Translation(Context& context, Function& function)
      : function_(function),
        builder_(BasicBlock::Create(function.getContext(), "", &function)),
        operands_(context, builder_) {}

  // `tied` has, for each argument, the result that it is the first value of, or -1.
  void build(const Statement& whole, ArrayRef<int> tied) {
    operands_.open_scope();
    Type* result = function_.getReturnType();
    const ArrayRef<Type*> results = result->isVoidTy()     ? ArrayRef<Type*>()
                                    : result->isStructTy() ? result->subtypes()
                                                           : ArrayRef(result);
    for (const auto [index, type] : enumerate(results)) operands_.declare(numbered(index).text, type);
    for (Argument& argument : function_.args()) {
      const Operand name = numbered(results.size() + argument.getArgNo());
      if (const int other = tied[argument.getArgNo()]; other >= 0) {
        operands_.alias(name.text, numbered(other).text);
      } else {
        operands_.declare(name.text, argument.getType());
      }
      operands_.write(name, &argument);
    }
    emit_block(whole);
    SmallVector<Value*> values;
    for (const auto [index, type] : enumerate(results)) values.push_back(operands_.read(numbered(index), type));
    if (result->isStructTy()) {
      builder_.CreateAggregateRet(values.data(), values.size());
    } else {
      builder_.CreateRet(values.empty() ? nullptr : values.front());
    }
  }

 private:
  static Operand numbered(size_t index) { return {Operand::Kind::name, "$" + std::to_string(index)}; }

  BasicBlock* make_block() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  void continue_at(BasicBlock* block) {
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
  }

  void emit_block(const Statement& block) {
    operands_.open_scope();
    labels_.emplace_back();
    for (const Statement& label : block.body) {
      if (label.kind == Statement::Kind::label && !labels_.back().try_emplace(label.spelling.text, make_block()).second)
        refuse("inline PTX has the label `" + label.spelling.text + "` twice");
    }
    for (const Statement& statement : block.body) {
      switch (statement.kind) {
        case Statement::Kind::block:
          emit_block(statement);
          break;
        case Statement::Kind::registers:
          operands_.declare(statement, !block.is_closed);
          break;
        case Statement::Kind::label:
          continue_at(labels_.back()[statement.spelling.text]);
          break;
        case Statement::Kind::instruction:
          emit_guarded(statement);
          break;
      }
    }
    labels_.pop_back();
    operands_.close_scope();
  }

  BasicBlock* destination(const Statement& branch) const {
    const std::string label = branch.operands.size() == 1 ? branch.operands.front().text : "";
    for (const auto& scope : reverse(labels_)) {
      if (BasicBlock* block = scope.lookup(label)) return block;
    }
    refuse("a branch to `" + label + "`, outside its own `asm` statement, works only on the cuda backend");
  }

  void emit_guarded(const Statement& instruction) {
    const bool branches = matches("bra.uni?", instruction.spelling);
    if (!instruction.guard && !branches) return emit_instruction(instruction, operands_);
    BasicBlock* taken = branches ? destination(instruction) : make_block();
    BasicBlock* after = make_block();
    builder_.CreateCondBr(
        instruction.guard ? operands_.read(*instruction.guard, builder_.getInt1Ty()) : builder_.getTrue(), taken,
        after);
    if (!branches) {
      builder_.SetInsertPoint(taken);
      emit_instruction(instruction, operands_);
      builder_.CreateBr(after);
    }
    builder_.SetInsertPoint(after);
  }

  Function& function_;
  Builder builder_;
  Operands operands_;
  std::vector<StringMap<BasicBlock*>> labels_;
};

// What calls must have in common to share a translation.
struct Source {
  std::string text;
  std::vector<int> tied;
  FunctionType* type;

  auto operator<=>(const Source&) const = default;
};

// Immediate operands become text, since they may be part of an instruction's name.
Source source_of_assembly(const CallInst& call) {
  const auto& assembly = *cast<InlineAsm>(call.getCalledOperand());
  Source source{.type = call.getFunctionType()};
  std::vector<std::string> names;
  for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
    if (constraint.Type == InlineAsm::isClobber) continue;
    if (constraint.isIndirect) refuse("an `asm` operand in memory works only on the cuda backend; pass its address");
    std::string& name = names.emplace_back("$" + std::to_string(names.size()));
    if (constraint.Type != InlineAsm::isInput) continue;
    const StringRef code = constraint.Codes.front();
    const auto* constant = dyn_cast<ConstantInt>(call.getArgOperand(source.tied.size()));
    if (constant != nullptr && (code == "n" || code == "i"))
      name = toString(constant->getValue(), 10, /*Signed=*/constant->getBitWidth() > 1);
    int other = -1;
    code.getAsInteger(10, other);
    source.tied.push_back(other);
  }
  for (StringRef rest = assembly.getAsmString(); !rest.empty();) {
    const auto [before, after] = rest.split('$');
    source.text += before;
    rest = after;
    const bool has_braces = rest.consume_front("{");
    if (size_t index = 0; !rest.consumeInteger(10, index) && index < names.size()) source.text += names[index];
    if (has_braces)
      rest = rest.split('}').second;
    else if (rest.data() == after.data() && rest.consume_front("$"))
      source.text += '$';
  }
  return source;
}

Source source_of(const CallInst& call, std::map<const Function*, std::string>& intrinsics) {
  if (call.isInlineAsm()) return source_of_assembly(call);
  std::string& text = intrinsics[call.getCalledFunction()];
  if (text.empty()) text = text_of_intrinsic(*call.getCalledFunction());
  return {text, std::vector(call.arg_size(), -1), call.getFunctionType()};
}

std::vector<CallInst*> find_statements(Module& module) {
  std::vector<CallInst*> found;
  for (Function& function : module) {
    for (CallInst* call : all<CallInst>(function)) {
      if (call->isInlineAsm() ? !is_empty_assembly(*call) : callee_name(call).starts_with("llvm.nvvm."))
        found.push_back(call);
    }
  }
  return found;
}

// A register that is declared outside closed braces is still there in the next `asm` statement.
void note_lasting_registers(const Statement& block, StringMap<LastingRegister>& registers) {
  if (block.is_closed) return;
  for (const Statement& statement : block.body) {
    if (statement.kind == Statement::Kind::block) note_lasting_registers(statement, registers);
    if (statement.kind != Statement::Kind::registers || type_bits(statement.spelling.type(0)) > 64) continue;
    for (const Operand& name : statement.operands)
      registers.try_emplace(name.text, LastingRegister{registers.size() + 1, statement.spelling.has("pred")});
  }
}

void mark_refused(ArrayRef<CallInst*> calls, const Refusal& refusal) {
  for (CallInst* call : calls) call->addFnAttr(Attribute::get(call->getContext(), refusal_attribute, refusal.reason));
}

struct Group {
  Source source;
  Statement whole;
  std::vector<CallInst*> calls;
};

std::vector<Group> parse_statements(ArrayRef<CallInst*> calls) {
  std::vector<Group> groups;
  std::map<Source, size_t> known;
  std::map<const Function*, std::string> intrinsics;
  for (CallInst* call : calls) {
    try {
      const Source source = source_of(*call, intrinsics);
      if (!known.contains(source)) {
        groups.push_back({source, parse(source.text)});
        known[source] = groups.size() - 1;
      }
      groups[known[source]].calls.push_back(call);
    } catch (const Refusal& refusal) {
      mark_refused(call, refusal);
    }
  }
  return groups;
}

void translate(const Group& group, Context& context, Module& module) {
  Function* function = Function::Create(group.source.type, GlobalValue::InternalLinkage, "ptx", module);
  function->addFnAttr(Attribute::AlwaysInline);
  function->setConvergent();
  try {
    Translation(context, *function).build(group.whole, group.source.tied);
  } catch (const Refusal& refusal) {
    function->eraseFromParent();
    return mark_refused(group.calls, refusal);
  }
  for (CallInst* call : group.calls)
    replace(call, Builder(call).CreateCall(function, SmallVector<Value*>(call->args())));
}

constexpr StringLiteral barrier_start_name = "__pk_ptx_clear_barriers";

// The barriers for a part of a block keep their state in shared memory.
void start_barriers(Program& program) {
  for (const format::Kernel& kernel : program.image.kernels) {
    Function& function = program.function(kernel);
    if (!reachable(function).contains(program.module->getNamedGlobal("__pk_ptx_barriers"))) continue;
    Builder builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder.CreateCall(program.module->getFunction(barrier_start_name));
  }
}

}  // namespace

bool is_empty_assembly(const CallInst& call) {
  const bool passes_through = call.arg_size() == 1 && call.getArgOperand(0)->getType() == call.getType();
  return call.isInlineAsm() && cast<InlineAsm>(call.getCalledOperand())->getAsmString().trim().empty() &&
         (call.getType()->isVoidTy() || passes_through);
}

void translate_ptx(Program& program, const Machine& machine) {
  Module& module = *program.module;
  const bool is_nvidia = program.target.backend == Backend::cuda;
  if ((is_nvidia && program.target.cuda_arch() >= 800) || find_statements(module).empty()) return;
  machine.run(module, "globaldce");
  std::vector<Group> groups = parse_statements(find_statements(module));
  if (is_nvidia) std::erase_if(groups, [](const Group& group) { return !may_need_sm80(group.whole); });
  if (groups.empty()) return;
  Context context{program.target, InstructionLibrary(module)};
  for (const Group& group : groups) note_lasting_registers(group.whole, context.lasting_registers);
  for (const Group& group : groups) translate(group, context, module);
  module.getOrInsertFunction(barrier_start_name, Type::getVoidTy(module.getContext()));
  context.library.define();
  start_barriers(program);
  specialize(program);
  machine.run(module, "globaldce");
  inline_users_of(module, [](const GlobalObject& object) { return object.getName() == ptx::exit_name; });
}

}  // namespace pk::compiler
