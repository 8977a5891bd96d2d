// Every kind of parameter arrives intact, and a wrong argument is refused by its name.
#include "conformance/kernels/common.hpp"

#include <bit>
#include <cstring>
#include <limits>

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

TEST_CASE("scalars of every width arrive, in an order that needs padding") {
  const Module module = compile(R"(
    enum class Colour : u8 { red, green = 200 };
    enum Plain { minus = -7 };
    __global__ void scalars(i8 a, i64 b, u8 c, i16 d, bool e, double f, u16 g, i32 h, char i, u64 j, float k, u32 l,
                            bool m, Colour n, Plain o, size_t p, i64* out) {
      i64 f_bits; i32 k_bits;
      memcpy(&f_bits, &f, 8);
      memcpy(&k_bits, &k, 4);
      const i64 values[] = {a, b, c, d, e, f_bits, g, h, i, i64(j), k_bits, l, m, i64(n), o, i64(p)};
      for (int x = 0; x < 16; ++x) out[x] = values[x];
    })");
  constexpr i64 lowest = std::numeric_limits<i64>::min();
  const Buffer<i64> out(16);
  module.run("scalars", {1, 1}, i8(-128), lowest, u8(255), i16(-32768), true, -0.1, u16(65535), -5, 'x', ~0ull, 1.5f,
             4000000000u, false, u8(200), -7, 1ull << 40, out);
  check_values(out, {-128, lowest, 255, -32768, 1, std::bit_cast<i64>(-0.1), 65535, -5, 'x', -1,
                     std::bit_cast<i32>(1.5f), 4000000000, 0, 200, -7, 1ll << 40});
}

// clang-format off
HOST_AND_DEVICE(structs,
  struct CharIntChar { char a; int b; char c; };
  struct IntChar { int a; char b; };
  struct Nested { u8 tag; IntChar pair[2]; double weight; CharIntChar last; bool flag; i16 shorts[3]; };
  struct Empty {};
  struct __align__(16) Wide { u32 x, y, z; };
  struct __attribute__((packed)) Packed { u8 a; u64 b; u16 c; };
  struct Bits { u32 low : 3; i32 middle : 9; u64 high : 40; };
  union Either { u32 word; u8 bytes[4]; };
  struct Base { i16 inherited; };
  struct Derived : Base, Empty { i64 own; };
  struct ThreeBytes { u8 values[3]; };
)
// clang-format on

const Module& struct_kernels() {
  static const Module module = compile(std::string(structs) + R"(
    template <class... T> __device__ void store(i64* out, T... values) { ((*out++ = i64(values)), ...); }
    __global__ void padded(CharIntChar a, IntChar b, char after, i64* out) {
      store(out, a.a, a.b, a.c, b.a, b.b, after, sizeof a, sizeof b);
    }
    __global__ void nested(char before, Nested n, i64* out) {
      store(out, before, n.tag, n.pair[0].a, n.pair[0].b, n.pair[1].a, n.pair[1].b, n.weight * 4, n.last.a, n.last.b,
            n.last.c, n.flag, n.shorts[0], n.shorts[2]);
    }
    __global__ void empty(Empty, int a, Empty, Empty, u8 b, i64* out, Empty) { store(out, a, b); }
    __global__ void only_empty(Empty) {}
    __global__ void unusual(u8 a, Wide w, ThreeBytes t, Packed p, Bits bits, Either e, Derived d, i64* out) {
      store(out, a, w.x, w.z, t.values[0], t.values[2], p.a, p.b, p.c, bits.low, bits.middle, bits.high, e.bytes[1],
            d.inherited, d.own);
    }
    __noinline__ __device__ void bump(i16* value, int by) { *value += by; }
    __global__ void modified(Nested n, int step, i64* out) {
      step += threadIdx.x;
      bump(&n.shorts[threadIdx.x % 3], step);
      __syncthreads();
      out[global_id()] = n.shorts[0] + 100 * n.shorts[1] + 10000 * n.shorts[2];
    })");
  return module;
}

TEST_CASE("a struct by value keeps its tail padding") {
  const Buffer<i64> out(8);
  struct_kernels().run("padded", {1, 1}, CharIntChar{1, -2, 3}, IntChar{-4, 5}, 'z', out);
  check_values(out, {1, -2, 3, -4, 5, 'z', 12, 8});
}

TEST_CASE("nested structs and arrays arrive by value") {
  const Nested nested{200, {{-1, 2}, {3, 4}}, 2.25, {5, -6, 7}, true, {-8, 0, 9}};
  const Buffer<i64> out(13);
  struct_kernels().run("nested", {1, 1}, 'a', nested, out);
  check_values(out, {'a', 200, -1, 2, 3, 4, 9, 5, -6, 7, 1, -8, 9});
}

TEST_CASE("empty structs displace no other parameter") {
  const Buffer<i64> out(2);
  struct_kernels().run("empty", {1, 1}, Empty{}, -3, Empty{}, Empty{}, u8(9), out, Empty{});
  struct_kernels().run("only_empty", {1, 1}, Empty{});
  check_values(out, {-3, 9});
}

TEST_CASE("aligned and packed structs, bit-fields, unions and base classes arrive") {
  const Buffer<i64> out(14);
  struct_kernels().run("unusual", {1, 1}, u8(1), Wide{2, 0, 3}, ThreeBytes{{4, 0, 5}}, Packed{6, 0x0102030405060708, 7},
                       Bits{5, -200, 1ull << 39}, Either{0x0a0b0c0d}, Derived{{-9}, {}, -10}, out);
  check_values(out, {1, 2, 3, 4, 5, 6, 0x0102030405060708, 7, 5, -200, 1ll << 39, 0x0c, -9, -10});
}

TEST_CASE("each thread may change its own copy of a parameter") {
  const Buffer<i64> out(80);
  struct_kernels().run("modified", {2, 40}, Nested{.shorts = {1, 2, 3}}, 5, out);
  check_each(out, [](u32 i) { return 30201 + (5 + i % 40) * std::array{1, 100, 10000}[i % 40 % 3]; });
}

TEST_CASE("addresses are arguments: raw, as integers, and inside structs") {
  const Module module = compile(R"(
    struct View { const int* data; u32 length; };
    struct Views { char tag; View inputs[2]; int* output; };
    __global__ void raw(const int* in, int* out, const int* absent) { out[threadIdx.x] = absent ? -1 : in[threadIdx.x]; }
    __global__ void integer(u64 in, u64 out) { ((int*)out)[threadIdx.x] = *(const int*)(in + 4 * threadIdx.x) + 1; }
    __global__ void held(Views views) {
      View view = views.inputs[blockIdx.x];
      views.output[global_id()] = threadIdx.x < view.length ? view.data[threadIdx.x] : views.tag;
    }
    __global__ void chosen(View a, View b, View c, int* out) {
      const View& view = threadIdx.x == 0 ? a : threadIdx.x == 1 ? b : c;
      out[threadIdx.x] = view.data[view.length - 1];
    })");
  struct View {
    u64 data;
    u32 length;
  };
  struct Views {
    char tag;
    View inputs[2];
    u64 output;
  };
  const Buffer<int> in({10, 11, 12, 13, 14, 15}), out(4);
  module.run("raw", {1, 4}, pk_arg_address(in.address() + 8), pk_arg_address(out.address()), pk_arg_address(0));
  check_values(out, {12, 13, 14, 15});
  module.run("integer", {1, 4}, in.address(), out.address());
  check_values(out, {11, 12, 13, 14});
  module.run("held", {2, 2}, Views{7, {{in.address(), 2}, {in.address() + 20, 1}}, out.address()});
  check_values(out, {10, 11, 15, 7});
  module.run("chosen", {1, 4}, View{in.address(), 3}, View{in.address(), 1}, View{in.address() + 4, 4}, out);
  check_values(out, {12, 10, 14, 14});
}

TEST_CASE("a kernel takes 100 parameters") {
  constexpr u32 count = 99;
  const char* const types[] = {"u8", "i64", "i16", "float"};
  const Buffer<i64> out(count);
  std::string parameters, body;
  std::vector<pk_arg> args = {to_arg(out)};
  for (u32 i = 0; i < count; ++i) {
    const std::string number = std::to_string(i);
    parameters += std::string(", ") + types[i % 4] + " p" + number;
    body += "out[" + number + "] = p" + number + ";";
    args.push_back(std::array{to_arg(u8(i)), to_arg(i64(i)), to_arg(i16(i)), to_arg(float(i))}[i % 4]);
  }
  ok(compile("__global__ void many(i64* out" + parameters + ") {" + body + "}").launch("many", {1, 1}, args));
  check_each(out, [](u32 i) { return i; });
}

// The sizes lie on both sides of each limit past which a backend passes arguments through memory.
TEST_CASE("arguments of up to 4,000 bytes arrive, and each launch keeps its own") {
  const Module module = compile(R"(
    template <int N> struct Bytes { u8 values[N]; };
    template <int N> __global__ void large(u32* out, Bytes<N> bytes) {
      for (int i = threadIdx.x; i < N; i += blockDim.x) out[i] = out[i] * 3 + bytes.values[i];
    })",
                                {.instantiations = {"large<96>", "large<104>", "large<120>", "large<224>", "large<248>",
                                                    "large<1016>", "large<1024>", "large<3992>"}});
  for (const u32 size : {96, 104, 120, 224, 248, 1016, 1024, 3992}) {
    INFO(size, " bytes");
    const auto kernel = module.kernel(("large<" + std::to_string(size) + ">").c_str());
    const pk_launch_config config = pk_launch_config_1d(1, 64);
    const Buffer<u32> out(size);
    std::vector<u32> expected(size);
    for (u32 launch = 0; launch < 40; ++launch) {
      const auto bytes = tabulate<u8>(size, [&](u32 i) { return i * 7 + i / 256 + launch; });
      const pk_arg args[] = {to_arg(out), pk_arg_bytes(bytes.data(), size)};
      ok(pk_launch(queue(), kernel.get(), &config, args, 2));
      for (u32 i = 0; i < size; ++i) expected[i] = expected[i] * 3 + bytes[i];
    }
    check_values(out, expected);
  }
}

TEST_CASE("arguments past the device's limit are a compile error") {
  pk_status status = try_compile(
      "struct Huge { char bytes[100000]; };\n"
      "__global__ void huge(Huge h, char* out) { *out = h.bytes[threadIdx.x]; }");
  fails(status, PK_ERROR_COMPILE, {"huge"});
}

TEST_CASE("each integer constructor gives its parameter's whole range") {
  const Module module = compile(R"(
    __global__ void widen(i8 a, i16 b, u8 c, u16 d, u64 e, i64* out) {
      out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e >> 1;
    })");
  const Buffer<int64_t> out(5);
  module.run("widen", {1, 1}, pk_arg_i8(INT8_MIN), pk_arg_i16(INT16_MIN), pk_arg_u8(UINT8_MAX), pk_arg_u16(UINT16_MAX),
             pk_arg_u64(UINT64_MAX), out);
  CHECK(out.read() == std::vector<int64_t>{INT8_MIN, INT16_MIN, UINT8_MAX, UINT16_MAX, INT64_MAX});
}

TEST_CASE("a wrong argument is an error that names the parameter, and runs nothing") {
  const Module module = compile(R"(
    struct Pair { int a, b, c; };
    __global__ void typed(float scale, int count, bool enabled, Pair pair, float* result) { *result = scale; })");
  const Buffer<float> out(1);
  const int pair[4] = {};
  const std::vector<pk_arg> right = {pk_arg_f32(2), pk_arg_i32(1), pk_arg_bool(1), pk_arg_bytes(pair, 12), to_arg(out)};
  const auto refuses = [&](size_t position, const pk_arg& wrong, const char* name) {
    std::vector<pk_arg> args = right;
    args[position] = wrong;
    fails(module.launch("typed", {1, 1}, args), PK_ERROR_INVALID_ARGUMENT, {"typed", name});
  };
  refuses(0, pk_arg_f64(2), "`scale`");
  refuses(0, pk_arg_i32(2), "`scale`");
  refuses(0, to_arg(out), "`scale`");
  refuses(1, pk_arg_i64(1), "`count`");
  refuses(1, pk_arg_i16(1), "`count`");
  refuses(1, pk_arg_f32(1), "`count`");
  refuses(1, pk_arg{}, "`count`");
  refuses(2, pk_arg_i32(1), "`enabled`");
  refuses(3, pk_arg_bytes(pair, 8), "`pair`");
  refuses(3, pk_arg_bytes(pair, 16), "`pair`");
  refuses(3, pk_arg_bytes(nullptr, 12), "`pair`");
  refuses(3, to_arg(out), "`pair`");
  refuses(4, pk_arg_f32(0), "`result`");
  refuses(4, pk_arg_f64(0), "`result`");

  std::vector<pk_arg> args(right.begin(), right.end() - 1);
  fails(module.launch("typed", {1, 1}, args), PK_ERROR_INVALID_ARGUMENT, {"typed", "result"});
  args.insert(args.end(), 2, to_arg(out));
  fails(module.launch("typed", {1, 1}, args), PK_ERROR_INVALID_ARGUMENT, {"typed", "5", "6"});
  check_values(out, {0});
  ok(module.launch("typed", {1, 1}, right));
  check_values(out, {2});
}

TEST_CASE("doubles at a misaligned offset leave their neighbour intact") {
  const Module module = compile(R"(
    struct __attribute__((packed)) Loose { double value; };
    __global__ void fill(double* doubles) { doubles[global_id()] = 1.0; }
    __global__ void fill_loose(Loose* doubles) { doubles[global_id()].value = 1.0; })");
  constexpr u32 words_before = 3 + 1024;
  const Buffer words(std::vector<u32>(words_before + 2048, 0x0BADF00D));
  const pk_arg doubles = pk_arg_buffer_range(words.get(), 4 * words_before, PK_WHOLE_SIZE);
  fails(module.try_run("fill", {4, 256}, doubles), PK_ERROR_INVALID_ARGUMENT, {"`doubles`", "align"});
  module.run("fill_loose", {4, 256}, doubles);
  check_each(words, [](u32 i) { return i < words_before ? 0x0BADF00D : (i - words_before) % 2 ? 0x3FF00000 : 0; });
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
