// Values of each type survive the way from the command line to the kernel and back.
#include "cli/command.hpp"

namespace pk::test {
namespace {

struct Values : Command {
  Values() {
    folder.write("values.cu", R"(
      #include <cuda_bf16.h>
      #include <cuda_fp16.h>
      #include <polykern/kernel.h>
      struct Point { char tag; double position[2]; bool seen; };
      struct Flags { unsigned low : 3; int middle : 7; unsigned long long high : 50; };
      union Word { unsigned whole; unsigned char bytes[4]; };
      struct View { const int* in; pk::slice<int> out; };
      __global__ void integers(long long* a, unsigned long long* b, signed char* c, bool* d, void* e) {}
      __global__ void floats(float* a, double* b) {}
      __global__ void narrow(__half h, __half* halves, __nv_bfloat16* brains, unsigned short* bits) {
        memcpy(bits, &h, 2);
        memcpy(bits + 1, halves, 6);
        memcpy(bits + 4, brains, 4);
      }
      __global__ void structs(Point p, Point* points, Flags* flags, Word* words) {
        points[0].position[1] += p.position[0] * p.tag;
        flags->middle -= flags->low;
      }
      __global__ void nested(View view, int** rows, pk::slice<int> sizes, int* absent) {
        view.out[0] = view.in[1] + rows[1][0]++;
        sizes[0] = view.out.size() + 10 * sizes.size() + (absent ? 100 : 0);
        rows[0] = rows[1] = nullptr;
      }
      template <class... T> __global__ void pack(int*, T*... out) { ((*out = sizeof(T)), ...); })");
  }

  static Words call(const char* kernel, const Words& arguments) {
    return run_words("values.cu", kernel, arguments, {}, "1");
  }
};

TEST_CASE_FIXTURE(Values, "integers are exact to 64 bits") {
  CHECK(
      output_of(call("integers", {"[-9223372036854775808, 9007199254740993, 1e18]", R"([18446744073709551615, "0xff"])",
                                  "[-128, 127, -0, 2.0]", "[true, false, 1]", "[255]"})) ==
      R"({"a": [-9223372036854775808, 9007199254740993, 1000000000000000000], "b": [18446744073709551615, 255], )"
      R"("c": [-128, 127, 0, 2], "d": [true, false, true], "e": [255]})"
      "\n");
  refuses(call("integers", {"[-9223372036854775809]", "[]", "[]", "[]", "[]"}), {"`a[0]`", "outside"});
  refuses(call("integers", {"[]", "[18446744073709551616]", "[]", "[]", "[]"}), {"`b[0]`", "outside"});
  refuses(call("integers", {"[]", "[-1]", "[]", "[]", "[]"}), {"`b[0]`", "outside"});
  refuses(call("integers", {"[]", "[]", "[0, 128]", "[]", "[]"}), {"`c[1]`", "-128 to 127"});
  refuses(call("integers", {"[]", "[]", "[]", "[2]", "[]"}), {"`d[0]`", "0 to 1"});
}

TEST_CASE_FIXTURE(Values, "floats print in the shortest form that reads back the same") {
  const std::string floats = R"([0.1, -0.0, 16777216.0, 3.4028235e+38, 1e-45, "NaN", "Infinity", "-Infinity"])";
  const std::string doubles = R"([0.30000000000000004, 1.7976931348623157e+308, 5e-324, 1e+21, "NaN"])";
  CHECK(output_of(call("floats", {floats, doubles})) == "{\"a\": " + floats + ", \"b\": " + doubles + "}\n");
}

TEST_CASE_FIXTURE(Values, "a float is rounded once, not by way of a double") {
  CHECK(output_of(call("floats", {"[1.00000005960464477539062500001, -0]", "[]"})) ==
        "{\"a\": [1.0000001, -0.0], \"b\": []}\n");
}

TEST_CASE_FIXTURE(Values, "half and bfloat16 are numbers") {
  CHECK(output_of(call("narrow",
                       {"-2", R"([0.1, 65504, 6e-8, 2049, 2051, 0, "inf", "nan"])", "[3.14159, -1e-40]", "zeros:6"})) ==
        R"({"halves": [0.099975586, 65504.0, 5.9604645e-08, 2048.0, 2052.0, 0.0, "Infinity", "NaN"], )"
        R"("brains": [3.140625, -9.1835e-41], "bits": [49152, 11878, 31743, 1, 16457, 32769]})"
        "\n");
  refuses(call("narrow", {"65520", "[]", "[]", "[]"}), {"`h`", "too large"});
}

TEST_CASE_FIXTURE(Values, "structs are objects, and may be given as arrays") {
  CHECK(
      output_of(call("structs", {R"({"position": [1.5, 0], "seen": false, "tag": 2})", "[[65, [1, 2], true]]",
                                 "[[7, -57, 1125899906842623]]", R"([{"bytes": [1, 2, 0, 0]}])"})) ==
      R"({"points": [{"tag": 65, "position": [1.0, 5.0], "seen": true}], )"
      R"("flags": [{"low": 7, "middle": -64, "high": 1125899906842623}], "words": [{"whole": 513, "bytes": [1, 2, 0, 0]}]})"
      "\n");
  refuses(call("structs", {R"({"tag": 1})", "[]", "[]", "[]"}), {"`p`", "tag, position, seen"});
  refuses(call("structs", {R"({"tag": 1, "place": [0, 0], "seen": 0})", "[]", "[]", "[]"}), {"no field `place`"});
  refuses(call("structs", {R"({"tag": 1, "tag": 2, "seen": 0})", "[]", "[]", "[]"}), {"`tag` twice"});
  refuses(call("structs", {"[1, [0], 0]", "[]", "[]", "[]"}), {"`p.position`", "2 values"});
  refuses(call("structs", {"[1, [0, 0], 0]", "[]", "[[8, 0, 0]]", "[]"}), {"`flags[0].low`", "0 to 7"});
}

TEST_CASE_FIXTURE(Command, "a bit-field of a 128-bit type takes only its own bits") {
  folder.write("wide.cu", R"(
    struct Narrow { char before; __int128 bits : 3; char after; };
    struct Wide { unsigned __int128 bits : 65; };
    __global__ void wide(Narrow* narrow, Wide* wide) { narrow->bits -= 3; })");
  CHECK(output_of(run_words("wide.cu", "wide", {"[[1, 2, 3]]", "[]"}, {}, "1")) ==
        "{\"narrow\": [{\"before\": 1, \"bits\": -1, \"after\": 3}], \"wide\": []}\n");
  refuses(run_words("wide.cu", "wide", {"[[1, 2, 3]]", "[[1]]"}), {"`bits`", "more than 64 bits"});
}

TEST_CASE_FIXTURE(Values, "pointers and slices inside a value get buffers of their own") {
  CHECK(output_of(call("nested", {R"({"in": [1, 2], "out": "zeros:2"})", "[null, [40]]", "zeros:3", "null"})) ==
        R"({"view.out": [42, 0], "rows[1]": [41], "rows": [0, 0], "sizes": [32, 0, 0]})"
        "\n");
}

TEST_CASE_FIXTURE(Values, "parameters with no name of their own are numbered") {
  CHECK(output_of(call("pack<char, int>", {"[7]", "[0]", "[0]"})) == R"({"arg0": [7], "out0": [1], "out1": [4]})"
                                                                     "\n");
}

}  // namespace
}  // namespace pk::test
