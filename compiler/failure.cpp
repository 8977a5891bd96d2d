#include "compiler/failure.hpp"

#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

namespace pk::compiler {
namespace {

int reply_channel = STDOUT_FILENO;
bool fails_as_text = false;

}  // namespace

void reserve_reply_channel() {
  reply_channel = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void report_failures_as_text() { fails_as_text = true; }

void finish(const format::Reply& reply) { finish_encoded(format::encode(reply)); }

void finish_encoded(llvm::StringRef reply) {
  llvm::raw_fd_ostream stream(reply_channel, /*shouldClose=*/true, /*unbuffered=*/true);
  stream << reply;
  stream.close();
  // Tearing down LLVM's state would only make the caller wait.
  _exit(0);
}

void fail(const llvm::Twine& message, pk_code code) {
  if (fails_as_text) {
    llvm::errs() << llvm::StringRef(message.str()).rtrim() << '\n';
    _exit(1);
  }
  finish({.code = code, .message = llvm::StringRef(message.str()).rtrim().str()});
}

}  // namespace pk::compiler
