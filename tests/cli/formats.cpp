// Buffers in .json and .npy files. tests/python/test_command_files.py holds the .npy files against NumPy.
#include <filesystem>

#include "cli/command.hpp"

namespace pk::test {
namespace {

Words saxpy_of(const std::string& x, const Words& options = {}) {
  return run_words("saxpy.cu", "saxpy", {"2", x, "[10, 20, 30]", "3"}, options);
}

const std::string saxpy_result = "{\"y\": [12.0, 24.0, 36.0]}\n";

std::string npy_of(const std::string& header) {
  const float values[] = {1, 2, 3};
  return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values), sizeof values);
}

TEST_CASE_FIXTURE(Command, "a .json file is read and saved as JSON") {
  for (const char* text : {"[1, 2, 3]", "\xEF\xBB\xBF[\r\n\t1.0,\r\n\t2e0,\r\n\t\"3\"\r\n]\r\n"}) {
    folder.write("mes données/x 1.JSON", text);
    CHECK(output_of(saxpy_of("@mes données/x 1.JSON")) == saxpy_result);
  }
  CHECK(output_of(saxpy_of("[1, 2, \"NaN\"]", {"--save", "y=y.json"})) == "{}\n");
  CHECK(folder.read("y.json") == "[12.0, 24.0, \"NaN\"]\n");
  CHECK(output_of(saxpy_of("@y.json")) == "{\"y\": [34.0, 68.0, \"NaN\"]}\n");
}

TEST_CASE_FIXTURE(Command, "a .json file that does not fit is refused") {
  const auto refuses_text = [&](const std::string& text, const char* reason) {
    folder.write("x.json", text);
    refuses(saxpy_of("@x.json"), {"x.json", reason});
  };
  refuses_text("[1, 2, 3", "not valid JSON");
  refuses_text("", "not valid JSON");
  refuses_text("[1]\n[2, 3]", "line 2");
  refuses_text(std::string("[1]\0[2, 3]", 10), "zero byte");
  refuses_text("{\"x\": [1, 2, 3]}", "one JSON array");
  refuses_text("[1, null, 3]", "`x[1]`");
  refuses_text("[1, 2, 1e39]", "too large");
  folder.write("list.cu", "struct Node { const Node* next; }; __global__ void walk(const Node* first) {}");
  folder.write("nodes.json", "[{\"next\": \"@nodes.json\"}]");
  refuses(run_words("list.cu", "walk", {"@nodes.json"}), {"nodes.json", "names itself"});
}

TEST_CASE_FIXTURE(Command, "a name that says another format is refused, and any other is raw bytes") {
  for (const std::string name : {"x.csv", "x.CSV", "x.txt", "x.Npz", "x.png", "x.h5", "x.npy.gz", ".tsv"}) {
    folder.write(name, "1,2,3,4,5,6\n");
    refuses(saxpy_of("@" + name), {name.c_str(), ".npy or .json"});
    refuses(saxpy_of("[1, 2, 3]", {"--save", "y=" + name}), {name.c_str(), ".npy or .json"});
    CHECK(folder.read(name) == "1,2,3,4,5,6\n");
  }
  std::filesystem::create_directory(folder.path() + "/run.csv");
  for (const std::string name : {"y", "y.f32", "y.npy.1", "run.csv/y"}) {
    output_of(saxpy_of("[1, 2, 3]", {"--save", "y=" + name}));
    CHECK(folder.read(name).size() == 3 * sizeof(float));
  }
}

TEST_CASE_FIXTURE(Command, "a .npy header is read as any writer spells it, and refused where it is damaged") {
  const std::string good = npy_of("{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }\n");
  for (const std::string& file : {good, npy_of("{\"shape\":(1L,3L),\"fortran_order\":True,\"descr\":\"=f4\"}")}) {
    folder.write("x.NPY", file);
    CHECK(output_of(saxpy_of("@x.NPY")) == saxpy_result);
  }
  const auto refuses_file = [&](const std::string& file, const char* reason) {
    folder.write("x.npy", file);
    refuses(saxpy_of("@x.npy"), {"`x`", "x.npy", reason});
  };
  const auto with_shape = [](const std::string& shape) {
    return npy_of("{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}");
  };
  for (const size_t size : {size_t{7}, size_t{9}, size_t{30}, good.size() - 4})
    refuses_file(good.substr(0, size), "cut short");
  refuses_file(good + good, "too long");
  refuses_file(good.substr(good.size() - 12), "not a .npy file");
  refuses_file("\x93NUMPY\4" + good.substr(7), "version 4.0");
  refuses_file(with_shape("(-3,)"), "damaged");
  refuses_file(with_shape("3"), "not a tuple");
  refuses_file(with_shape("(4611686018427387907,)"), "too large");
  refuses_file(npy_of("{'descr': '<f4', 'shape': (3,)}"), "fortran_order");
  refuses_file(npy_of(std::string(120, '[')), "damaged");
  folder.write("x.bin", good);
  refuses(saxpy_of("@x.bin"), {"x.bin", "end its name in .npy"});
}

}  // namespace
}  // namespace pk::test
