// A kernel's fault, and which threads know of it. Lock::faults guards it.
#pragma once

#include <polykern/runtime.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace pk::core {

// Unlike the system's, these are never used again.
using ThreadNumber = uint64_t;
ThreadNumber this_thread_number();

// A thread that waits for a queue accepts the faults that it has been told of: its reads no longer fail for them.
void accept_known_faults();

class Fault {
 public:
  Fault(pk_fault kind, std::string message) : kind_(kind), message_(std::move(message)) {}

  pk_fault kind() const { return kind_; }
  const std::string& message() const { return message_; }
  bool is_reported() const { return !told_.empty(); }
  bool is_known_to(ThreadNumber thread) const { return find(thread) != nullptr; }

  // These two are of the calling thread.
  bool is_accepted() const;
  void tell();

 private:
  struct Telling {
    ThreadNumber thread;
    uint64_t waits_before;
  };

  const Telling* find(ThreadNumber thread) const;

  pk_fault kind_;
  std::string message_;
  std::vector<Telling> told_;
};

using Faults = std::vector<std::shared_ptr<Fault>>;  // the earliest first

}  // namespace pk::core
