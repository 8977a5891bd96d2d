#include "compiler/ptx/intrinsics.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Support/Regex.h>

#include <array>

#include "compiler/ptx/syntax.hpp"

namespace pk::compiler::ptx {
namespace {

using namespace llvm;

// A name without "llvm.nvvm.", and its text. There, \1 is what the first group matched, and #1 is that in PTX's words.
// R is the type of the result, S that as a signed one, and A the type of the first argument. Without a semicolon, all
// the operands follow in order.
struct Row {
  const char* name;
  const char* text;
};

constexpr auto rows = std::to_array<Row>({
    {R"(read.ptx.sreg.warpsize)", "mov.u32 $0, WARP_SZ;"},
    {R"(read.ptx.sreg.(lanemask|globaltimer).(..))", R"(mov.u32 $0, %\1_\2;)"},
    {R"(read.ptx.sreg.(.*))", R"(mov.R $0, %\1;)"},
    {R"(activemask)", "activemask.b32"},
    {R"(shfl.sync.(up|down|bfly|idx).[if]32)", R"(shfl.sync.\1.b32 $0, $2, $3, $4, $1;)"},
    {R"(shfl.sync.(up|down|bfly|idx).[if]32p)", R"(shfl.sync.\1.b32 $0|$1, $3, $4, $5, $2;)"},
    {R"(vote.ballot.sync)", "vote.sync.ballot.b32 $0, $2, $1;"},
    {R"(vote.(all|any|uni).sync)", R"(vote.sync.\1.pred $0, $2, $1;)"},
    {R"(match.any.sync.i(32|64))", R"(match.any.sync.b\1 $0, $2, $1;)"},
    {R"(match.all.sync.i(32|64)p)", R"(match.all.sync.b\1 $0|$1, $3, $2;)"},
    {R"(redux.sync.(add|min|max))", R"(redux.sync.\1.s32)"},
    {R"(redux.sync.u(min|max))", R"(redux.sync.\1.u32)"},
    {R"(redux.sync.(and|or|xor))", R"(redux.sync.\1.b32)"},
    {R"(elect.sync)", "elect.sync $0|$1, $2;"},
    {R"(barrier.cta.(sync|arrive)(.aligned)?.(all|count))", R"(barrier.\1)"},
    {R"(barrier.cta.red.popc(.aligned)?.(all|count))", "barrier.red.popc.u32"},
    {R"(barrier.cta.red.(and|or)(.aligned)?.(all|count))", R"(barrier.red.\1.pred)"},
    {R"((bar.warp.sync|membar.*|exit|isspacep.(global|shared|local|const)|griddepcontrol.wait))", R"(\1)"},
    {R"(isspacep.shared.cluster)", "isspacep.shared"},
    {R"(griddepcontrol.launch.dependents)", "griddepcontrol.launch_dependents"},
    {R"(nanosleep)", "nanosleep.u32"},
    {R"(prefetchu?(.global|.local)?.L[12].*)", "prefetch [$0];"},
    {R"(ldu.global.[fip])", "ldu.R $0, [$1];"},
    {R"(atomic.cas.gen.i.(cta|sys))", R"(atom.cas.\1.R $0, [$1], $2, $3;)"},
    {R"(atomic.(add|and|or|xor|exch|inc|dec).gen.[if].(cta|sys))", R"(atom.\1.\2.R $0, [$1], $2;)"},
    {R"(atomic.(min|max).gen.i.(cta|sys))", R"(atom.\1.\2.S $0, [$1], $2;)"},
    {R"(cp.async.(ca|cg).shared.global.([0-9]+))", R"(cp.async.\1.shared.global [$0], [$1], \2;)"},
    {R"(cp.async.(ca|cg).shared.global.([0-9]+).s)", R"(cp.async.\1.shared.global [$0], [$1], \2, $2;)"},
    {R"(cp.async.(commit|wait).(group|all))", R"(cp.async.\1_\2)"},
    {R"(cp.async.mbarrier.arrive(.noinc)?(.shared)?)", R"(cp.async.mbarrier.arrive\1.b64 [$0];)"},
    {R"(mbarrier.init(.shared)?)", "mbarrier.init.b64 [$0], $1;"},
    {R"(mbarrier.inval(.shared)?)", "mbarrier.inval.b64 [$0];"},
    {R"(mbarrier.(arrive|arrive.drop)(.shared)?)", "mbarrier.#1.b64 $0, [$1];"},
    {R"(mbarrier.(arrive|arrive.drop).noComplete(.shared)?)", "mbarrier.#1.noComplete.b64 $0, [$1], $2;"},
    {R"(mbarrier.test.wait(.shared)?)", "mbarrier.test_wait.b64 $0, [$1], $2;"},
    {R"(mbarrier.pending.count)", "mbarrier.pending_count.b64"},
    {R"(prmt(.*))", R"(prmt.b32\1)"},
    {R"((bmsk.(clamp|wrap)|fns))", R"(\1.b32)"},
    {R"(sext.(clamp|wrap))", R"(szext.\1.s32)"},
    {R"(zext.(clamp|wrap))", R"(szext.\1.u32)"},
    {R"(fsh([lr]).clamp)", R"(shf.\1.clamp.b32 $0, $2, $1, $3;)"},
    {R"(mulhi.(.*))", "mul.hi.#1"},
    {R"(mul24.(.*))", "mul24.lo.#1"},
    {R"(sad.(.*))", "sad.#1"},
    {R"(idp4a.([su]).([su]))", R"(dp4a.\132.\232)"},
    {R"(idp2a.([su]).([su]))", R"(@$3 dp2a.hi.\132.\232 $0, $1, $2, $4; @!$3 dp2a.lo.\132.\232 $0, $1, $2, $4;)"},
    {R"(d2i.lo)", "mov.b64 {$0, _}, $1;"},
    {R"(d2i.hi)", "mov.b64 {_, $0}, $1;"},
    {R"(lohi.i2d)", "mov.b64 $0, {$1, $2};"},
    {R"([fd]2(u?i|u?ll).(r.)(.ftz)?)", R"(cvt.\2i\3.#1.A)"},
    {R"((u?i|u?ll)2[fd].(r.))", R"(cvt.\2.R.#1)"},
    {R"((d2f|f2f16|f2bf16|ff2f16x2|ff2bf16x2)(.r[nzmp].*))", R"(cvt\2.R.A)"},
    {R"(f2h(.rn.*))", R"(cvt\1.f16.f32)"},
    {R"(f2tf32(.*))", R"(cvt\1.tf32.f32)"},
    {R"((floor|ceil|trunc|round|saturate)(.ftz)?.[fd])", R"(cvt.#1\2.R.R)"},
    {R"(sqrt.f)", "sqrt.rn.f32"},
    {R"(fabs(.ftz)?)", R"(abs\1.R)"},
    {R"(f(min|max)(.ftz)?(.nan)?(.xorsign.abs)?.[a-z0-9]+)", R"(\1\2#3\4.R)"},
    {R"((div.full|ex2.approx)(.ftz)?)", R"(\1\2.R)"},
    {R"((add|mul|fma|div|rcp|sqrt|rsqrt|sin|cos|lg2|neg)((.[a-z]+)*)\.([fd]|b?f16(x2)?))", R"(\1\2.R)"},
});

StringRef in_ptx(StringRef word) {
  return StringSwitch<StringRef>(word)
      .Case("s", "s16")
      .Case("us", "u16")
      .Case("i", "s32")
      .Case("ui", "u32")
      .Case("ll", "s64")
      .Case("ull", "u64")
      .Case("floor", "rmi")
      .Case("ceil", "rpi")
      .Case("trunc", "rzi")
      .Case("round", "rni")
      .Case("saturate", "sat")
      .Case(".nan", ".NaN")
      .Case("arrive.drop", "arrive_drop")
      .Default(word);
}

std::string name_of(const Type* type, const char* integer) {
  const std::string bits = std::to_string(type->isPointerTy() ? 64 : type->getScalarSizeInBits());
  const char* kind = type->getScalarType()->isBFloatTy() ? "bf" : type->isFPOrFPVectorTy() ? "f" : integer;
  return kind + bits + (type->isVectorTy() ? "x2" : "");
}

std::string fill_in(StringRef text, ArrayRef<StringRef> groups, const Function& intrinsic) {
  std::string result;
  for (size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    const bool is_type = index > 0 && text[index - 1] == '.';
    if (letter == '\\' || letter == '#') {
      const StringRef group = groups[text[++index] - '0'];
      result += letter == '#' ? in_ptx(group) : group;
    } else if (is_type && (letter == 'R' || letter == 'S')) {
      result += name_of(intrinsic.getReturnType(), letter == 'S' ? "s" : "b");
    } else if (is_type && letter == 'A') {
      result += name_of(intrinsic.getArg(0)->getType(), "b");
    } else {
      result += letter;
    }
  }
  if (text.contains(';')) return result;
  const size_t count = intrinsic.arg_size() + (intrinsic.getReturnType()->isVoidTy() ? 0 : 1);
  for (size_t index = 0; index < count; ++index) result += (index == 0 ? " $" : ", $") + std::to_string(index);
  return result + ";";
}

}  // namespace

std::string text_of_intrinsic(const Function& intrinsic) {
  StringRef name = intrinsic.isIntrinsic() && intrinsic.getIntrinsicID() != Intrinsic::not_intrinsic
                       ? Intrinsic::getBaseName(intrinsic.getIntrinsicID())
                       : intrinsic.getName();
  name.consume_front("llvm.nvvm.");
  for (const Row& row : rows) {
    SmallVector<StringRef, 8> groups;
    if (Regex(std::string("^") + row.name + "$").match(name, &groups)) return fill_in(row.text, groups, intrinsic);
  }
  refuse("NVIDIA's own instruction nvvm." + name + " works only on the cuda backend");
}

}  // namespace pk::compiler::ptx
