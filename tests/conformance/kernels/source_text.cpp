// Source files as editors and shells save them.
#include "conformance/kernels/common.hpp"
#include "support/process.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

std::string widened(std::string_view ascii, size_t width, bool big_endian, bool marked) {
  std::u32string letters(marked ? 1 : 0, U'\uFEFF');
  letters.append(ascii.begin(), ascii.end());
  std::string bytes;
  for (const char32_t letter : letters) {
    for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(letter >> 8 * (big_endian ? width - 1 - i : i));
  }
  return bytes;
}

pk_status link(const pk_source& source, const pk_source& header, pk_module* module) {
  const pk_compile_options options{.struct_size = sizeof options, .headers = &header, .header_count = 1};
  return pk_module_link(device(), &source, 1, &options, module);
}

void check_refused(const std::string& bytes, std::string_view cause) {
  const ScratchDirectory folder;
  const std::string path = folder.write("saved.cu", bytes), include = "#include \"" + path + "\"";
  const pk_source unused{"unused.h", ""};
  pk_module module = nullptr;
  fails(link({path.c_str(), nullptr}, unused, &module), PK_ERROR_COMPILE, {"saved.cu", cause, "UTF-8"});
  fails(link({"main.cu", include.c_str()}, unused, &module), PK_ERROR_COMPILE, {"saved.cu", cause, "UTF-8"});
}

TEST_CASE("UTF-16, UTF-32 and binary files are errors that name the file and the cause") {
  const char* source = "__global__ void k() {}\r\n";
  for (const bool big_endian : {false, true}) {
    for (const bool marked : {false, true}) {
      check_refused(widened(source, 2, big_endian, marked), "UTF-16");
      check_refused(widened(source, 4, big_endian, marked), "UTF-32");
    }
  }
  check_refused(std::string("\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 16), "binary");

  const std::string text = widened(source, 2, false, true);
  pk_module module = nullptr;
  fails(link({"main.cu", text.c_str()}, {"wide.h", ""}, &module), PK_ERROR_COMPILE, {"main.cu", "UTF-16"});
  fails(link({"main.cu", "#include <wide.h>"}, {"wide.h", text.c_str()}, &module), PK_ERROR_COMPILE,
        {"wide.h", "UTF-16", "UTF-8"});
}

TEST_CASE("host code is left out of files with a byte-order mark and CRLF") {
  pk_module linked = nullptr;
  ok(link(
      {"main.cu",
       "\xEF\xBB\xBF#include <string>\r\n#include <box.h>\r\n#define NAME \\\r\n  std::string name;\r\nNAME\r\n"
       "__global__ void k(int* out) { *out = Box::n; }\r\n"},
      {"box.h", "\xEF\xBB\xBFstd::string first;\r\nstruct Box {\r\n  Box(std::string);\r\n  enum { n = 7 };\r\n};\r\n"},
      &linked));
  const Buffer<int> out(1);
  Module(linked).run("k", {1, 1}, out);
  check_values(out, {7});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
