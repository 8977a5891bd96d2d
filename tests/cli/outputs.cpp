// A write that fails leaves every old file whole.
#include <filesystem>

#include "cli/command.hpp"

namespace pk::test {
namespace {

namespace fs = std::filesystem;

struct Outputs : Command {
  Outputs() {
    folder.write("two.cu", "__global__ void two(char* a, char* b) { assert(*a != 1); *a = 'a'; *b = 'b'; }");
    folder.write("a.bin", "old a");
    folder.write("b.bin", "old b");
  }

  static Words saving(const std::string& a, const std::string& b, const char* first = "zeros:1",
                      const char* second = "zeros:1") {
    return run_words("two.cu", "two", {first, second}, {"--save", "a=" + a, "--save", "b=" + b}, "1");
  }

  // "$@" in the script is the command.
  void run_within(const std::string& script) { environment = {"bash", "-c", script, "bash"}; }

  void check_untouched() const {
    CHECK(folder.read("a.bin") == "old a");
    CHECK(folder.read("b.bin") == "old b");
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      CHECK_FALSE(entry.path().filename().string().starts_with(".polykern"));
    }
  }

  fs::path at(const char* name) const { return fs::path(folder.path()) / name; }
};

TEST_CASE_FIXTURE(Outputs, "a save that fails part-way keeps its old file, and those of the other saves") {
  refuses(saving("a.bin", "/dev/full"), {"/dev/full", "No space"});
  refuses(saving("a.bin", "absent/b.bin"), {"absent/b.bin", "No such file"});
  refuses(saving("a.bin", "."), {"directory"});
  refuses(saving("a.bin", "./a.bin"), {"a.bin", "two outputs"});
  refuses(saving("a.bin", "b.bin", "[1]"), {"*a != 1"});
  run_within("ulimit -f 1024; exec \"$@\"");
  refuses(saving("a.bin", "b.bin", "zeros:1", "zeros:2000000"), {"b.bin", "too large"});
  refuses(saving("a.bin", "new.npy", "zeros:1", "zeros:2000000"), {"new.npy", "too large"});
  Words comparing = saving("a.bin", "b.bin", "zeros:1", "zeros:2000000");
  comparing[0] = "compare";
  refuses(comparing, {"b.bin", "too large"});
  check_untouched();
  CHECK_FALSE(fs::exists(at("new.npy")));
}

TEST_CASE_FIXTURE(Outputs, "a compile that fails to write keeps the old output and the old dependency file") {
  const Words words = {"compile", "two.cu", "--target", "cpu", "--emit", "llvm", "--depfile", "a.bin", "-o"};
  const auto to = [&](const char* output) {
    Words all = words;
    all.emplace_back(output);
    return all;
  };
  refuses(to("/dev/full"), {"No space"});
  refuses(to("absent/b.bin"), {"No such file"});
  check_untouched();
}

TEST_CASE_FIXTURE(Outputs, "a failed write to standard output is an error, and saves nothing") {
  run_within("exec \"$@\" >/dev/full");
  refuses(saving("a.bin", "b.bin"), {"standard output", "No space"});
  refuses({"--version"}, {"standard output"});
  refuses({"run", "--help"}, {"standard output"});
  run_within("\"$@\" | true; exit ${PIPESTATUS[0]}");
  refuses(saving("a.bin", "/dev/stdout", "zeros:1", "zeros:2000000"), {"/dev/stdout", "Broken pipe"});
  check_untouched();
}

TEST_CASE_FIXTURE(Outputs, "a save goes through symbolic links, and keeps a file's permissions") {
  fs::create_directory(at("links"));
  fs::create_symlink("../a.bin", at("links/a.bin"));
  fs::create_symlink("../made.bin", at("links/dangling.bin"));
  fs::create_symlink("loop.bin", at("loop.bin"));
  fs::permissions(at("a.bin"), fs::perms(0750));
  run_within("umask 027; exec \"$@\"");
  output_of(saving("links/a.bin", "links/dangling.bin"));
  CHECK((fs::is_symlink(at("links/a.bin")) && fs::is_symlink(at("links/dangling.bin"))));
  CHECK(folder.read("a.bin") + folder.read("made.bin") == "ab");
  CHECK(fs::status(at("a.bin")).permissions() == fs::perms(0750));
  CHECK(fs::status(at("made.bin")).permissions() == fs::perms(0640));
  refuses(saving("a.bin", "links/a.bin"), {"two outputs"});
  refuses(saving("a.bin", "loop.bin"), {"loop.bin", "symbolic links"});
}

TEST_CASE_FIXTURE(Outputs, "a save to a pipe or to an open descriptor adds to it") {
  CHECK(output_of(saving("/dev/stdout", "/dev/null")) == "a{}\n");
  run_within("exec \"$@\" >>a.bin 3>>b.bin");
  output_of(saving("/dev/stdout", "/dev/fd/3"));
  CHECK(folder.read("a.bin") == "old aa{}\n");
  CHECK(folder.read("b.bin") == "old bb");
  run_within("mkfifo pipe; cat pipe >got & \"$@\"; wait");
  output_of(saving("pipe", "b.bin"));
  CHECK(folder.read("got") == "a");
  CHECK(fs::is_fifo(at("pipe")));
}

}  // namespace
}  // namespace pk::test
