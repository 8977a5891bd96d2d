// A compiler that misbehaves, and sources that would keep it busy for ever.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "cached.hpp"

namespace pk::test {
namespace {

// It needs 2^60 instantiations, and never goes deeper than 60.
constexpr const char* template_bomb = R"(
  template <int depth, unsigned long path>
  struct Tree { static constexpr int leaves = Tree<depth - 1, 2 * path>::leaves | Tree<depth - 1, 2 * path + 1>::leaves; };
  template <unsigned long path>
  struct Tree<0, path> { static constexpr int leaves = 1; };
  __global__ void answer(int* out) { *out = Tree<60, 0>::leaves; })";

// It expands to nothing, 2^60 times, and so needs no memory.
std::string macro_bomb() {
  std::string source = "#define M0\n";
  for (int level = 1; level <= 60; ++level) {
    const std::string lower = " M" + std::to_string(level - 1);
    source += "#define M" + std::to_string(level) + lower + lower + "\n";
  }
  return source + "M60";
}

// The script's process goes on as `command`.
struct Watched : Cached {
  void become(const std::string& command) const { script("echo $$ > \"$0.pid\"\nexec " + command); }

  // 0 until it has started.
  pid_t process() const {
    return fs::exists(folder.path() + "/compiler.pid") ? std::strtol(folder.read("compiler.pid").c_str(), nullptr, 10)
                                                       : 0;
  }
  bool is_gone() const { return process() > 0 && kill(process(), 0) != 0; }
};

}  // namespace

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

TEST_CASE_FIXTURE(Watched, "a compiler that sleeps or is stopped is killed at the cap on time") {
  const Setting cap("POLYKERN_COMPILE_SECONDS", "1");
  for (const char* command : {"sleep 1000", "sh -c 'kill -STOP $$'"}) {
    become(command);
    fails(try_compile(""), PK_ERROR_COMPILE, {"kernel.cu", "more than 1 s", "POLYKERN_COMPILE_SECONDS"});
    CHECK(is_gone());
  }
}

TEST_CASE_FIXTURE(Watched, "a compiler that floods its output is killed") {
  const Setting cap("POLYKERN_COMPILE_MEMORY_MIB", "128");
  for (const char* command : {"yes", "yes >&2"}) {
    become(command);
    pk_status status = try_compile("");
    fails(status, PK_ERROR_COMPILE, {"wrote more than 32 MiB"});
    CHECK(pk_status_copy_message(status, nullptr, 0) < 10'000);
    CHECK(is_gone());
  }
}

TEST_CASE("template and macro bombs end at the cap on parsing, or on memory") {
  {
    const Setting cap("POLYKERN_COMPILE_SECONDS", "20");
    for (const std::string& bomb : {std::string(template_bomb), macro_bomb()}) {
      fails(try_compile(bomb), PK_ERROR_COMPILE,
            {"more than 1 s to parse", "templates or macros", "POLYKERN_COMPILE_SECONDS"});
    }
  }
  const Setting cap("POLYKERN_COMPILE_MEMORY_MIB", "128");
  std::string doubling = "1";
  for (int level = 0; level < 60; ++level) doubling = "TWICE(" + doubling + ")";
  for (const std::string& bomb : {std::string(template_bomb), "#define TWICE(x) x x\n" + doubling}) {
    fails(try_compile(bomb), PK_ERROR_COMPILE, {"out of memory", "128 MiB", "POLYKERN_COMPILE_MEMORY_MIB"});
  }
  CHECK(result_of(Module(answering("5"))) == 5);
}

TEST_CASE("endless includes, templates and constant expressions are errors with a line") {
  fails(try_compile("#include __FILE__\n#include __FILE__\n"), PK_ERROR_COMPILE, {"kernel.cu:1:", "nested too deeply"});
  fails(try_compile("#include \"/dev/zero\"\n"), PK_ERROR_COMPILE, {"kernel.cu:1:", "/dev/zero"});
  fails(try_compile("template <long n> struct Up : Up<n + 1> {};\nUp<0> up;"), PK_ERROR_COMPILE,
        {"kernel.cu:1:", "depth"});
  fails(try_compile("constexpr int spin() { for (;;) {} return 1; }\nconstexpr int x = spin();"), PK_ERROR_COMPILE,
        {"kernel.cu:2:", "infinite loop"});
}

TEST_CASE_FIXTURE(Cached, "a source past 64 MiB is refused, in memory, as a file and as an include") {
  constexpr size_t size = (64 << 20) + 1;
  const std::string path = folder.write("large.h", "");
  fs::resize_file(path, size);
  for (const std::string& file : {path, std::string("/dev/zero")}) {
    pk_module module = nullptr;
    fails(pk_module_from_file(device(), file.c_str(), nullptr, &module), PK_ERROR_OUT_OF_RANGE, {file, "64 MiB"});
  }
  fails(try_compile(std::string(size, ' ')), PK_ERROR_OUT_OF_RANGE, {"kernel.cu", "64 MiB"});
  CHECK(runs() == 0);
  fails(try_compile("#include \"" + path + "\""), PK_ERROR_OUT_OF_RANGE, {"large.h", "64 MiB"});
}

TEST_CASE_FIXTURE(Cached, "a malformed cap is an error that names the variable") {
  for (const char* name : {"POLYKERN_COMPILE_SECONDS", "POLYKERN_COMPILE_MEMORY_MIB"}) {
    for (const char* value : {"0", "-1", "1.5", "8G", "4294967296"}) {
      const Setting cap(name, value);
      fails(try_compile(""), PK_ERROR_INVALID_ARGUMENT, {name, value, "whole number"});
    }
  }
}

TEST_CASE("the compiler ends with its host") {
  if (passed_in_child({})) return;
  // The orphan becomes our child, so we learn how it ended.
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  const Watched watched;
  watched.become("\"$REAL_COMPILER\"");
  const Setting cap("POLYKERN_COMPILE_SECONDS", "200");
  const pid_t host = fork();
  if (host == 0) _exit(static_cast<int>(pk_status_code(try_compile(macro_bomb()))));
  const auto has_started = [&] {
    rlimit limit{};
    return watched.process() > 0 && prlimit(watched.process(), RLIMIT_CPU, nullptr, &limit) == 0 &&
           limit.rlim_cur == 200;
  };
  for (; !has_started(); usleep(1000)) REQUIRE(waitpid(host, nullptr, WNOHANG) == 0);
  kill(host, SIGKILL);
  waitpid(host, nullptr, 0);
  int status = 0;
  REQUIRE(waitpid(watched.process(), &status, 0) > 0);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
}

}  // namespace pk::test
