// How the compiler ends. LLVM is built without exceptions, so a failure replies and exits on the spot.
#pragma once

#include <polykern/polykern.h>

#include <llvm/ADT/Twine.h>

#include "format/protocol.hpp"

namespace pk::compiler {

// Keeps standard output for the reply, and sends what libraries print there to standard error.
void reserve_reply_channel();

// For a run that a person reads: a failure goes to standard error, and the exit status is 1.
void report_failures_as_text();

[[noreturn]] void finish(const format::Reply& reply);
// Safe in a signal handler.
[[noreturn]] void finish_encoded(llvm::StringRef reply);
[[noreturn]] void fail(const llvm::Twine& message, pk_code code = PK_ERROR_COMPILE);

}  // namespace pk::compiler
