// Why the kernels are well defined:
// - A thread writes only its own cells, but for the board, which changes only between two barriers,
//   and the counters, whose atomic updates commute.
// - Each place knows which threads reach it together. A barrier needs the block, and a warp operation
//   the lanes of a known mask. A jump is taken by all that reached its target's statement together.
// - A thread may leave the kernel anywhere, since barriers and votes don't wait for it then.
// - Each loop has a small bound, and each goto uses up fuel.
#include "random_kernels/generator.hpp"

#include <fmt/core.h>

#include "random_kernels/expressions.hpp"

namespace pk::test::random {
namespace {

constexpr int max_depth = 4;

struct Context {
  Group group = Group::block;
  std::string mask = "~0u";       // of the lanes that are here, or have left the kernel
  std::string next_round, leave;  // "continue;" and "break;" where they are allowed
  std::vector<std::string> jumps;
  bool in_lambda = false;
  int depth = 0;

  Context nested() const {
    Context inner = *this;
    ++inner.depth;
    return inner;
  }

  // For a part of the threads that are here, which may not jump away from the rest.
  Context part(Group smaller, const std::string& lanes) const {
    if (group == Group::thread) return nested();
    return {.group = smaller, .mask = lanes, .in_lambda = in_lambda, .depth = depth + 1};
  }
};

// Braces, unlike a call, evaluate their parts in order, so that each compiler rolls the dice alike.
struct Statement : Code {
  Statement(const std::string& text, std::vector<Code> parts = {}) : Code{text + "\n", std::move(parts), ""} {}
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : seed_(seed), dice_(seed) {}

  Kernel kernel(uint64_t scale) {
    Kernel kernel{.name = fmt::format("kernel_{}", seed_), .blocks = 1 + dice_.below(3), .argument = dice_.word()};
    for (uint32_t& word : kernel.input) word = static_cast<uint32_t>(dice_.word());
    kernel.block = dice_.one_in(2) ? std::array{32 * (1 + dice_.below(4)), 1u}
                                   : std::array{1 + dice_.below(44), 1 + dice_.below(3)};
    every_lane_exists_ = kernel.threads() % 32 == 0 && !features_.returns;
    expressions_.in_scope = {{"argument", Group::block}, {"blockIdx.x", Group::block}, {"u0", Group::block},
                             {"u1", Group::block},       {"warp", Group::lanes},       {"t", Group::thread},
                             {"trace", Group::thread}};
    Code declarations = declare(kernel);
    Code body;
    for (budget_ = static_cast<int>((15 + dice_.below(50)) * scale / 100); budget_ > 0; body.text += "$")
      body.parts.push_back(any_statement({}));
    kernel.code = {
        "extern \"C\" __global__ void " + kernel.name + "(u64* out, const u32* in, u64 argument) {\n$$finish();\n}\n",
        {std::move(declarations), std::move(body)}};
    return kernel;
  }

 private:
  Code declare(const Kernel& kernel) {
    std::string text = fmt::format(
        "constexpr u32 threads = {};\n"
        "const u32 t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % 32, warp = t / 32;\n"
        "u64 *own = out + (blockIdx.x * threads + t) * {}, *counters = out + {};\n"
        "__shared__ Cell cells[threads];\n__shared__ u8 narrow[threads];\n"
        "Cell local[2], *global = (Cell*)own, *shared = cells + t;\n"
        "u64 trace = (argument + blockIdx.x * threads + t) * 0x9E3779B97F4A7C15 >> 7;\n"
        "u32 u0 = in[0] + blockIdx.x, u1 = in[1];\nu16 list[5] = {{1, 2, u16(t)}};\nnarrow[t] = t;\n"
        "fill(global, trace), fill(shared, ~trace), fill(local, trace + 1), fill(local + 1, argument);\n",
        kernel.threads(), words_per_thread, kernel.output_words() - 4);
    std::string digest = "u0 + 3 * u1";
    for (uint32_t i = 0; i < variable_count; ++i) {
      text += fmt::format("{} v{} = trace >> {};\n", dice_.type(), i, 5 * i);
      digest += fmt::format(" + {}ull * v{}", 2 * i + 5, i);
      expressions_.in_scope.push_back({fmt::format("v{}", i), Group::thread});
    }
    if (features_.pointers) {
      text +=
          "Cell *p0 = shared, *p1 = local, *table[3] = {local + 1, global, shared};\n"
          "__shared__ Cell* parked[threads];\nparked[t] = global;\n";
    }
    if (features_.barriers) {
      text += dice_.pick({"__shared__ u64 board[threads];\n", "DYNAMIC_SHARED(board);\n",
                          fmt::format("u64* board = out + {} + blockIdx.x * threads;\n",
                                      kernel.blocks * kernel.threads() * words_per_thread)});
      text += "__shared__ u32 tally;\nif (t == 0) tally = 0;\nboard[t] = trace;\n__syncthreads();\n";
    }
    return {text + "auto finish = [&] {\nown[4] = trace, own[5] = " + digest +
            ";\nown[6] = digest(shared) + narrow[t], own[7] = digest(local) ^ digest(local + 1);\n"
            "for (u16 item : list) own[7] = own[7] * 3 + item;\n};\n"};
  }

  Code value(Group group = Group::thread, int depth = 3) { return expressions_.value(group, depth); }
  std::string variable() { return "v" + dice_.number_below(variable_count); }
  std::string fresh(const char* prefix) { return prefix + std::to_string(++names_); }

  // A condition on which all in `context` agree.
  Code agreed_condition(const Context& context) {
    if (context.group == Group::block && features_.barriers && dice_.one_in(6)) {
      return {"(__syncthreads_count($) & 1)", {expressions_.condition(Group::thread)}, "1"};
    }
    if (context.group == Group::lanes && dice_.one_in(3)) {
      return {substitute(dice_.pick({"__any_sync(#, $)", "__all_sync(#, $)", "(__ballot_sync(#, $) % 3 == 1)"}),
                         context.mask),
              {expressions_.condition(Group::thread)},
              "1"};
    }
    return expressions_.condition(context.group);
  }

  // The context for a new branch or loop: the same threads, each warp by itself, or each thread.
  Context split(const Context& context) {
    const bool has_collectives = features_.warps || (features_.barriers && context.group == Group::block);
    if (dice_.one_in(has_collectives ? 3 : 1) && !dice_.one_in(4)) return context.part(Group::thread, "");
    if (context.group == Group::block && features_.warps && dice_.one_in(3))
      return context.part(Group::lanes, context.mask);
    return context.nested();
  }

  Code sequence(const Context& context) {
    Code code;
    for (uint32_t count = 1 + dice_.below(3); count > 0; --count, code.text += "$")
      code.parts.push_back(any_statement(context));
    return code;
  }

  Code any_statement(const Context& context) {
    --budget_;
    if (budget_ > 0 && context.depth < max_depth && dice_.below(5) < 2) return compound(context);
    if (context.depth > 0 && dice_.one_in(4)) return jump(context);
    if (features_.barriers && context.group == Group::block && dice_.one_in(3)) return barrier();
    if (features_.warps && context.group != Group::thread && dice_.one_in(2)) return warp_operation(context);
    if (features_.pointers && dice_.one_in(4)) return pointer_change();
    if (features_.atomics && dice_.one_in(6)) return atomic();
    return assignment(context);
  }

  Code assignment(const Context& context) {
    switch (dice_.below(14)) {
      case 0:
      case 1:
      case 2:
      case 3:
        return Statement{"{ u64 x = $; $ " + dice_.pick({"=", "^=", "+="}) + " x; }", {value(), expressions_.place(2)}};
      case 4:
      case 5:
        return Statement{"trace = trace * 31 + u64($);", {value()}};
      case 6:
        return Statement{"copy($, $);", {expressions_.pointer(), expressions_.pointer()}};
      case 7:
        return Statement{"trace += weigh(*$, $);", {expressions_.pointer(), value()}};
      case 8:
        return Statement{substitute("for (u32 i = 0, n = u32($) % 40; i < n; ++i) # += u64(i) * i;", variable()),
                         {value()}};
      case 9:
        if (context.group == Group::block)
          return Statement{"u" + dice_.number_below(2) + " += u32($);", {value(Group::block)}};
        [[fallthrough]];
      default:
        return Statement{"$ $", {{variable()}, {dice_.one_in(4) ? "= $;" : "+= u64($);", {value()}}}};
    }
  }

  Code pointer_change() {
    if (dice_.one_in(4)) return Statement{"table[u32($) % 3] = $;", {value(), expressions_.pointer()}};
    return Statement{dice_.pick({"p0 = $;", "p1 = $;", "parked[t] = $;", "p0 = p1, p1 = $;"}),
                     {expressions_.pointer()}};
  }

  Code atomic() {
    if (features_.barriers && dice_.one_in(2)) return Statement{"atomicAdd(&tally, u32($));", {value()}};
    return Statement{dice_.pick({"atomicAdd(counters, u64($));", "atomicAdd((u32*)(counters + 1), u32($));",
                                 "atomicXor(counters + 2, u64($));", "atomicMax((i32*)(counters + 3), i32($));"}),
                     {value()}};
  }

  Code barrier() {
    switch (dice_.below(6)) {
      case 0:
        return Statement{"__syncthreads();"};
      case 1:
        return Statement{"u0 += __syncthreads_count($);", {expressions_.condition(Group::thread)}};
      case 2:
        return Statement{"__syncthreads();\nu1 ^= tally;\n__syncthreads();"};
      default:
        return Statement{
            substitute("{\nu64 x = $;\nu32 i = $;\n__syncthreads();\nat<#>(board + t, 8, i) = x;\n__syncthreads();\n}",
                       dice_.type()),
            {value(), value()}};
    }
  }

  Code warp_operation(const Context& context) {
    if (dice_.one_in(10)) return Statement{"__syncwarp(" + context.mask + ");"};
    const std::string target = variable();
    if (dice_.one_in(4)) {
      const std::string vote =
          dice_.pick({"u64(__ballot_sync(#, $))", "u64(__any_sync(#, $) != 0)", "u64(__all_sync(#, $) != 0)"});
      return Statement{target + " += " + substitute(vote, context.mask) + ";", {expressions_.condition(Group::thread)}};
    }
    const std::string mode = dice_.pick({"", "_up", "_down", "_xor"});
    const std::string type = dice_.pick({"u32", "i32", "u64"});
    const std::string width = dice_.pick({"32", "32", "32", "16", "8", "4", "2"});
    // A lane that is not there gives an unspecified value.
    const std::string guard =
        every_lane_exists_ && context.mask == "~0u"
            ? ""
            : fmt::format("if (__ballot_sync({}, 1) >> source{}(lane, n, {}) & 1) ", context.mask, mode, width);
    return Statement{fmt::format("{{\nu32 n = u32($) % 32;\nu64 x = __shfl{}_sync({}, {}($), n, {});\n{}{} += x;\n}}",
                                 mode, context.mask, type, width, guard, target),
                     {mode.empty() ? value() : value(Group::lanes, 1), value()}};
  }

  Code jump(const Context& context) {
    std::vector<std::string> jumps = context.jumps;
    for (const std::string& jump : {context.next_round, context.leave}) {
      if (!jump.empty()) jumps.push_back(jump);
    }
    if (features_.returns && !context.in_lambda && (jumps.empty() || dice_.one_in(3))) {
      const Group group = dice_.one_in(2) ? Group::thread : Group::lanes;
      return Statement{"if ($ && $) return finish();", {expressions_.condition(group), expressions_.condition(group)}};
    }
    if (jumps.empty()) return assignment(context);
    const std::string chosen = dice_.pick(jumps);
    return Statement{"if ($) {\n$" + chosen + "\n}",
                     {agreed_condition(context), dice_.one_in(2) ? Code{} : any_statement(context.nested())}};
  }

  Code compound(const Context& context) {
    if (features_.warps && context.group != Group::thread && dice_.one_in(3)) {
      return dice_.one_in(2) ? masked_branch(context) : masked_loop(context);
    }
    const Context inner = split(context);
    if (features_.gotos && dice_.one_in(3)) return goto_graph(inner);
    if (features_.calls && dice_.one_in(5)) return lambda(inner);
    switch (dice_.below(7)) {
      case 0:
        return Statement{"if ($) {\n$}", {agreed_condition(inner), sequence(inner)}};
      case 1:
      case 2:
        return Statement{"if ($) {\n$} else {\n$}", {agreed_condition(inner), sequence(inner), sequence(inner)}};
      case 3:
        return switch_statement(inner);
      default:
        return loop(inner);
    }
  }

  Code loop_body(Context context, const std::string& counter) {
    context.next_round = "continue;";
    context.leave = "break;";
    expressions_.in_scope.push_back({counter, context.group});
    Code body = sequence(context);
    expressions_.in_scope.pop_back();
    return body;
  }

  Code loop(const Context& context) {
    const std::string counter = fresh("round");
    Code body = loop_body(context, counter);
    switch (dice_.below(4)) {
      case 0:
        return Statement{substitute("for (u32 # = 0; # < 3; ++#) {\n$}", counter), {body}};
      case 1:
        return Statement{substitute("for (i16 # = u32($) % 6; # > 0; --#) {\n$}", counter),
                         {value(context.group), body}};
      case 2:
        return Statement{substitute("for (u32 # = 0; # < 5 && $; ++#) {\n$}", counter),
                         {agreed_condition(context), body}};
      default:
        return Statement{substitute("{\nu8 # = 0;\ndo {\n$} while (++# < 4 && $);\n}", counter),
                         {body, agreed_condition(context)}};
    }
  }

  Code switch_statement(Context context) {
    context.leave = "break;";
    Code code = Statement{"switch (" + dice_.type() + "(u32($) % 6)) {", {value(context.group)}};
    for (const char* label : {"case 3", "case 0", "default", "case 4: case 1"}) {
      if (dice_.one_in(4)) continue;
      code.text += "$";
      code.parts.push_back(Statement{label + dice_.pick({":\n$break;", ":\n$break;", ":\n$;"}), {sequence(context)}});
    }
    code.text += "}\n";
    return code;
  }

  // Any of the labels may follow any other, so loops have several entries and exits.
  Code goto_graph(Context context) {
    const std::string name = fresh("graph");
    const uint32_t labels = 2 + dice_.below(3);
    for (uint32_t i = 0; i < labels; ++i) context.jumps.push_back(fmt::format("goto {}_{};", name, i));
    Code code = Statement{substitute("{\nu32 #_fuel = 7;\n$", name), {jump(context)}};
    for (uint32_t i = 0; i < labels; ++i) {
      code.text += fmt::format("{0}_{1}:\nif ({0}_fuel-- == 0) goto {0}_end;\n$$", name, i);
      code.parts.insert(code.parts.end(), {any_statement(context), jump(context)});
    }
    code.text += name + "_end:;\n}\n";
    return code;
  }

  Code lambda(const Context& context) {
    const Context inside{.group = context.group,
                         .mask = context.mask,
                         .jumps = {"return trace;"},
                         .in_lambda = true,
                         .depth = context.depth};
    const std::string attribute = dice_.pick({"", "__attribute__((noinline)) "});
    return Statement{
        substitute("{\nauto # = [&]() " + attribute + "-> u64 {\n$return $;\n};\nv0 ^= #();\nif ($) v1 ^= #();\n}",
                   fresh("call")),
        {sequence(inside), value(), agreed_condition(context)}};
  }

  Code masked_branch(const Context& context) {
    const std::string mask = fresh("mask");
    return Statement{
        fmt::format("{{\nconst u32 {0} = __ballot_sync({1}, $);\nif ({0} >> lane & 1) {{\n$}} else {{\n$}}\n}}", mask,
                    context.mask),
        {expressions_.condition(Group::thread), sequence(context.part(Group::lanes, mask)),
         sequence(context.part(Group::lanes, fmt::format("({} & ~{})", context.mask, mask)))}};
  }

  // In each round some lanes leave, after some work of their own.
  Code masked_loop(const Context& context) {
    const std::string counter = fresh("round"), staying = fresh("mask"), leaving = fresh("mask");
    return Statement{
        fmt::format("for (u32 {0} = 0, {1} = {3}; {0} < 4; ++{0}) {{\nconst u32 {2} = __ballot_sync({1}, $);\n"
                    "if ({2} >> lane & 1) {{\n$break;\n}}\n{1} &= ~{2};\n$}}",
                    counter, staying, leaving, context.mask),
        {expressions_.condition(Group::thread), sequence(context.part(Group::lanes, leaving)),
         loop_body(context.part(Group::lanes, staying), counter)}};
  }

  uint64_t seed_;
  Dice dice_;
  Features features_{dice_.one_in(2), dice_.one_in(2), dice_.one_in(2), dice_.one_in(2),
                     dice_.one_in(2), dice_.one_in(3), dice_.one_in(2)};
  Expressions expressions_{dice_, features_};
  bool every_lane_exists_ = false;
  int budget_ = 0;
  int names_ = 0;
};

}  // namespace

Kernel generate(uint64_t seed, uint64_t scale) { return Generator(seed).kernel(scale); }

}  // namespace pk::test::random
