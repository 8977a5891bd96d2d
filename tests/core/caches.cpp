// The caches, and a compiler that misbehaves.
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "child.hpp"

namespace pk::test {
namespace {

using namespace runtime;
namespace fs = std::filesystem;

int result_of(const Module& module) {
  const Buffer<int> out(1);
  module.run("answer", {1, 1}, out);
  return out.read()[0];
}

std::string answering(const std::string& value) { return "__global__ void answer(int* out) { *out = " + value + "; }"; }

std::string real_compiler() {
  const char* chosen = std::getenv("POLYKERN_COMPILER");
  return chosen != nullptr && *chosen != '\0' ? chosen : BUILD_DIR "/libexec/polykern-compiler";
}

// An empty cache, and a compiler that counts its runs. A child shares its parent's.
struct Cached {
  Cached() { script("echo >> \"$0.runs\"\nexec \"$REAL_COMPILER\""); }

  void script(const std::string& commands) const {
    fs::permissions(folder.write("compiler", "#!/bin/sh\n" + commands + "\n"), fs::perms::owner_all);
  }

  size_t runs() const { return fs::exists(folder.path() + "/compiler.runs") ? folder.read("compiler.runs").size() : 0; }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(cache)) {
      if (entry.is_regular_file()) found.push_back(entry);
    }
    return found;
  }

  Module from_file(const std::string& path) const {
    const std::string includes = folder.path() + "/include";
    const char* include_dir = includes.c_str();
    const pk_compile_options options{
        .struct_size = sizeof options, .include_dirs = &include_dir, .include_dir_count = 1};
    pk_module module = nullptr;
    ok(pk_module_from_file(device(), path.c_str(), &options, &module));
    return Module(module);
  }

  ScratchDirectory folder;
  std::string cache = folder.path() + "/a/cache";
  Setting real{"REAL_COMPILER", real_compiler()};
  Setting compiler{"POLYKERN_COMPILER", folder.path() + "/compiler"};
  Setting cache_dir{"POLYKERN_CACHE_DIR", cache};
};

// What a child of these tests does.
bool answered_as_child() {
  if (is_child()) CHECK(result_of(Module(answering("42"))) == 42);
  return is_child();
}

}  // namespace

TEST_CASE_FIXTURE(Cached, "a source is compiled once for each set of options and each compiler") {
  const std::string source = answering("VALUE");
  CHECK(result_of(Module(source, {.defines = {"VALUE=1"}})) == 1);
  CHECK(result_of(Module(source, {.defines = {"VALUE=2"}})) == 2);
  fs::remove_all(cache);
  CHECK(result_of(Module(source, {.defines = {"VALUE=1"}})) == 1);
  CHECK(runs() == 2);
  script("echo 'new' >> \"$0.runs\"; exec \"$REAL_COMPILER\"");
  CHECK(result_of(Module(source, {.defines = {"VALUE=1"}})) == 1);
  CHECK(runs() > 2);
}

TEST_CASE_FIXTURE(Cached, "editing, adding or removing anything that is included recompiles") {
  const std::string path = folder.write("main.cu", "#include \"outer.h\"\n" + answering("inner()"));
  folder.write("include/outer.h", "#include \"inner.h\"");
  const std::string inner = folder.write("include/inner.h", "__device__ int inner() { return 1; }");
  const Module first = from_file(path);
  CHECK(result_of(from_file(path)) == 1);
  CHECK(runs() == 1);

  // With the same size and time, as a quick edit may leave them.
  const auto time = fs::last_write_time(inner);
  folder.write("include/inner.h", "__device__ int inner() { return 2; }");
  fs::last_write_time(inner, time);
  CHECK(result_of(from_file(path)) == 2);
  pk_blob blob = nullptr;
  fails(pk_module_get_code(first.get(), PK_FORMAT_LLVM, &blob), PK_ERROR_COMPILE, {"inner.h", "changed"});

  const std::string nearer = folder.write("outer.h", "__device__ int inner() { return 3; }");
  CHECK(result_of(from_file(path)) == 3);
  fs::remove(nearer);
  CHECK(result_of(from_file(path)) == 2);
}

TEST_CASE_FIXTURE(Cached, "a relative include follows the working directory") {
  const fs::path home = fs::current_path();
  for (const int value : {1, 2, 1}) {
    fs::current_path(fs::path(folder.write(std::to_string(value) + "/value.h", std::to_string(value))).parent_path());
    CHECK(result_of(Module(answering("\n#include \"value.h\"\n"))) == value);
    CHECK(result_of(Module(answering("7"))) == 7);
  }
  fs::current_path(home);
  CHECK(runs() == 3);
}

TEST_CASE("the disk cache serves later processes, but not from a damaged or exposed entry") {
  if (answered_as_child()) return;
  const Cached cached;
  passed_in_child({});
  passed_in_child({});
  CHECK(cached.runs() == 1);
  REQUIRE(cached.entries().size() == 1);
  const fs::path entry = cached.entries()[0];
  for (const fs::path& path : {entry, entry.parent_path(), fs::path(cached.cache)}) {
    CHECK((fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none);
  }
  std::string flipped = read_file(entry);
  flipped[flipped.size() / 2] ^= 1;
  const std::function<void()> spoilers[] = {
      [&] { fs::resize_file(entry, 10); }, [&] { fs::resize_file(entry, flipped.size() - 1); },
      [&] { cached.folder.write(entry.lexically_relative(cached.folder.path()), flipped); },
      [&] { fs::permissions(entry, fs::perms::others_write, fs::perm_options::add); }};
  for (const auto& spoil : spoilers) {
    const size_t runs = cached.runs();
    spoil();
    passed_in_child({});
    CHECK(cached.runs() == runs + 1);
  }
}

TEST_CASE("64 processes share one empty cache") {
  if (answered_as_child()) return;
  const Cached cached;
  // The compiler's reply is replayed, so that the processes reach the cache together and quickly.
  cached.script(R"("$REAL_COMPILER" > "$0.reply"; cat "$0.reply")");
  passed_in_child({});
  cached.script(R"(exec cat "$0.reply")");
  fs::remove_all(cached.cache);
  on_threads(64, [](uint32_t) { CHECK(run_child({}).status == 0); });
  CHECK(cached.entries().size() == 1);
}

TEST_CASE("compiling works where no cache can be kept, and the default cache is under XDG's folder") {
  if (answered_as_child()) return;
  const Cached cached;
  passed_in_child({"POLYKERN_CACHE_DIR=/proc/self/unwritable"});
  passed_in_child({"POLYKERN_CACHE_DIR=", "XDG_CACHE_HOME=", "HOME="});
  passed_in_child({"POLYKERN_CACHE_DIR=", "XDG_CACHE_HOME=" + cached.cache});
  REQUIRE(cached.entries().size() == 1);
  CHECK(cached.entries()[0].native().starts_with(cached.cache + "/polykern/"));
}

TEST_CASE_FIXTURE(Cached, "the disk cache drops its oldest entries at its limit, and nothing else") {
  const Setting limit("POLYKERN_CACHE_SIZE_MIB", "1");
  for (const char digit : std::string_view("0123456789abcdef")) {
    const std::string subfolder = std::string("a/cache/") + digit + "/";
    folder.write(subfolder + std::string(32, digit) + ".pkcache", std::string(64 << 10, 'x'));
    folder.write(subfolder + "thesis.txt", std::string(100 << 10, 'x'));
  }
  CHECK(result_of(Module(answering("1"))) == 1);
  const std::vector<fs::path> left = entries();
  CHECK(std::ranges::count(left, "thesis.txt", &fs::path::filename) == 16);
  CHECK(std::ranges::count_if(left, [](const fs::path& path) { return fs::file_size(path) == 64 << 10; }) == 15);
  CHECK(left.size() == 32);
}

TEST_CASE_FIXTURE(Cached, "a compiler that dies or babbles is a compile error with what it said") {
  // Longer than a pipe holds, and never read.
  const std::string source(1 << 20, ' ');
  script("echo 'ran out of luck' >&2; kill -KILL $$");
  fails(try_compile(source), PK_ERROR_COMPILE, {"kernel.cu", "compiler", "signal 9", "ran out of luck"});
  script("echo babble; exit 3");
  fails(try_compile(source), PK_ERROR_COMPILE, {"status 3"});
  script(R"("$REAL_COMPILER" | head -c 200)");
  fails(try_compile(answering("1")), PK_ERROR_COMPILE, {"without a reply"});
  fs::permissions(folder.path() + "/compiler", fs::perms::owner_read);
  fails(try_compile(source), PK_ERROR_UNAVAILABLE, {"Permission denied", "POLYKERN_COMPILER"});
}

TEST_CASE("compiling works in a host that reaps its children and has closed its input") {
  if (is_child()) {
    std::signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
  }
  if (answered_as_child()) return;
  const Cached cached;
  passed_in_child({});
}

}  // namespace pk::test
