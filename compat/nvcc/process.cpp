#include "compat/nvcc/process.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <cstring>
#include <iostream>
#include <stdexcept>

#include "support/descriptor.hpp"

namespace pk::nvcc {
namespace {

// Gives the exit status.
int run_with_errors_to(Words command, int error_file) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (error_file != STDERR_FILENO) posix_spawn_file_actions_adddup2(&actions, error_file, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("`" + command.front() + "` can't be run: " + std::strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waiting for " + command.front());
  }
  if (WIFSIGNALED(status))
    throw std::runtime_error("`" + command.front() + "` was killed: " + strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

}  // namespace

void run(const Words& command) {
  if (const int status = run_with_errors_to(command, STDERR_FILENO)) throw Failed{status};
}

std::string run_for_messages(const Words& command) {
  const support::Descriptor file = support::memory_file({});
  const int status = run_with_errors_to(command, file.get());
  std::string messages(lseek(file.get(), 0, SEEK_END), '\0');
  messages.resize(std::max<ssize_t>(pread(file.get(), messages.data(), messages.size(), 0), 0));
  if (status == 0) return messages;
  std::cerr << messages;
  throw Failed{status};
}

}  // namespace pk::nvcc
