// The compiler's standard streams are files in memory. Unlike pipes, they raise no SIGPIPE, can't
// fill up, and don't stay open in a child that another thread forks meanwhile.
#include "core/compiler_process.hpp"

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/process.hpp"

namespace pk::core {
namespace {

using Streams = std::array<system::Descriptor, 3>;

// Returns an error number, or 0.
int spawn(std::string path, const Streams& streams, pid_t& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number)
    posix_spawn_file_actions_adddup2(&actions, streams.at(number).get(), number);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);

  // Its caps on time rely on signals, which the host may have blocked or ignored.
  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  sigdelset(&signals, SIGINT);
  sigdelset(&signals, SIGHUP);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const std::array<char*, 2> arguments = {path.data(), nullptr};
  const int error = posix_spawn(&child, path.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Says how it ended. Where the host reaps children itself, waitpid still returns only after that.
std::string wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return "ended";
  }
  if (WIFSIGNALED(status)) return text("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return text("exited with status {}", WEXITSTATUS(status));
}

std::string contents(const system::Descriptor& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file).value_or("");
}

}  // namespace

CompilerProgram::CompilerProgram() : path_(environment("POLYKERN_COMPILER")) {
  if (path_.empty()) path_ = std::filesystem::path(library_folder()).parent_path() / "libexec/polykern-compiler";
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) fail_to_start(errno);
  identity_ =
      text("{} {} {} {}.{}", path_, status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

format::Reply CompilerProgram::run(const format::Request& request) const {
  const Streams streams = {system::memory_file(format::encode(request)), system::memory_file({}),
                           system::memory_file({})};
  pid_t child = 0;
  if (const int error = spawn(path_, streams, child)) fail_to_start(error);
  const std::string ending = wait_for(child);
  constexpr size_t longest_complaint = 8192;
  const std::string complaint = contents(streams[STDERR_FILENO]).substr(0, longest_complaint);
  if (!complaint.empty()) log("the compiler said: {}", complaint);
  try {
    return format::decode_reply(contents(streams[STDOUT_FILENO]));
  } catch (const std::runtime_error&) {
    fail(PK_ERROR_COMPILE, "{}: the compiler {} without a reply{}{}", request.sources.at(0).name, ending,
         complaint.empty() ? "" : ":\n", complaint);
  }
}

void CompilerProgram::fail_to_start(int cause) const {
  fail(PK_ERROR_UNAVAILABLE,
       "the compiler `{}` can't be run: {}; install it, name it in POLYKERN_COMPILER, or load a bundle", path_,
       describe_errno(cause));
}

}  // namespace pk::core
