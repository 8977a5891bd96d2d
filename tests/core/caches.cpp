// The memory and disk caches.
#include <sched.h>
#include <sys/mount.h>

#include <fstream>

#include "cached.hpp"

namespace pk::test {
namespace {

using namespace runtime;

pk_cache_info cache_info() {
  pk_cache_info info{.struct_size = sizeof info};
  ok(pk_cache_get_info(&info));
  return info;
}

bool lacks_own_mounts() {
  return !is_child() && run_process({"unshare", "--map-root-user", "--mount", "true"}).status != 0;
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

  INFO("while the entry is cut short, and the cache is cleared");
  fs::resize_file(cached.entries().at(0), 100);
  std::atomic<int> running = 16;
  on_threads(running + 1, [&](uint32_t thread) {
    if (thread != 0) {
      CHECK(run_child({}).status == 0);
      --running;
    }
    for (; thread == 0 && running > 0; usleep(2000)) ok(pk_cache_clear());
  });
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

TEST_CASE_FIXTURE(Cached, "the cache states its size, and clearing it removes only its own files") {
  const Setting limit("POLYKERN_CACHE_SIZE_MIB", "5000");
  const pk_cache_info empty = cache_info();
  CHECK(empty.entry_count == 0);
  CHECK(empty.size_limit == uint64_t{5000} << 20);
  ok(pk_cache_clear());
  CHECK(!fs::exists(cache));

  for (const int value : {1, 2}) CHECK(result_of(Module(answering(std::to_string(value)))) == value);
  const uint64_t size = fs::file_size(entries().at(0)) + fs::file_size(entries().at(1));
  const std::string name = std::string(32, 'a') + ".pkcache";
  folder.write("a/cache/a/" + name + ".a1B2c3", "draft");
  const Settings others = {"notes.txt",          name,          "a/notes.txt",
                           "a/" + name + ".bak", "old/" + name, "a/" + std::string(32, 'z') + ".pkcache"};
  for (const std::string& other : others) folder.write("a/cache/" + other, "mine");
  CHECK(cache_info().entry_count == 3);
  CHECK(cache_info().size == size + 5);
  ok(pk_cache_clear());
  CHECK(cache_info().entry_count == 0);
  CHECK(entries().size() == others.size());

  const Setting relative("POLYKERN_CACHE_DIR", "nearby");
  CHECK(cache_info().path == (fs::current_path() / "nearby").string());
  const Setting none[] = {{"POLYKERN_CACHE_DIR", ""}, {"XDG_CACHE_HOME", ""}, {"HOME", ""}};
  CHECK(*cache_info().path == '\0');
  ok(pk_cache_clear());
  CHECK(empty.path == cache);
  fails(pk_cache_get_info(nullptr), PK_ERROR_INVALID_ARGUMENT, {"info"});
}

TEST_CASE_FIXTURE(Cached, "a malformed size for the cache is an error that names the variable") {
  const Setting limit("POLYKERN_CACHE_SIZE_MIB", "2G");
  pk_cache_info info{.struct_size = sizeof info};
  fails(pk_cache_get_info(&info), PK_ERROR_INVALID_ARGUMENT, {"POLYKERN_CACHE_SIZE_MIB", "`2G`"});
  fails(try_compile(answering("1")), PK_ERROR_INVALID_ARGUMENT, {"POLYKERN_CACHE_SIZE_MIB"});
}

// Permissions don't bind root, so the child mounts a small disk that only it can see.
TEST_CASE("a cache on a full or read-only disk gives right results" * doctest::skip(lacks_own_mounts())) {
  if (!is_child()) {
    const Cached cached;
    fs::create_directories(cached.cache);
    passed_in_child({"unshare", "--map-root-user", "--mount"});
    return;
  }
  const std::string cache = cache_info().path;
  const auto answers = [](int value) {
    // A new process has nothing in its memory cache.
    return holds_after_fork([&] { return result_of(Module(answering(std::to_string(value)))) == value; });
  };
  const auto runs = [] { return read_file(std::getenv("POLYKERN_COMPILER") + std::string(".runs")).size(); };
  REQUIRE(mount("none", cache.c_str(), "tmpfs", 0, "size=64k,mode=700") == 0);
  CHECK(answers(1));

  const std::string filler = cache + "/filler";
  CHECK(!(std::ofstream(filler) << std::string(64 << 10, 'x') << std::flush));
  CHECK((answers(2) && answers(2) && answers(1)));
  CHECK(runs() == 3);
  CHECK(cache_info().entry_count == 1);

  fs::remove(filler);
  REQUIRE(mount("none", cache.c_str(), "tmpfs", MS_REMOUNT | MS_RDONLY, nullptr) == 0);
  CHECK((answers(2) && answers(1)));
  CHECK(runs() == 4);
  fails(pk_cache_clear(), PK_ERROR_UNAVAILABLE, {cache, "Read-only"});
  CHECK(cache_info().entry_count == 1);
}

}  // namespace pk::test
