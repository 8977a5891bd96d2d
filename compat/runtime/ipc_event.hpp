// The records of an event that several processes use. They are numbered from 1, in memory that all of them map.
#pragma once

#include <polykern/runtime.h>

#include <memory>

#include "support/descriptor.hpp"

namespace pk::cudart {

class IpcEvent : public std::enable_shared_from_this<IpcEvent> {
 public:
  IpcEvent();
  explicit IpcEvent(support::Descriptor file);
  IpcEvent(const IpcEvent&) = delete;
  IpcEvent& operator=(const IpcEvent&) = delete;
  ~IpcEvent();

  const support::Descriptor& file() const { return file_; }

  // Sets `number` to that of a new record, which is reached behind the queue's work so far.
  pk_status record(pk_queue queue, uint64_t& number);

  // 0 before the first record.
  uint64_t latest() const;

  // These two fail if the record's process has ended without reaching it.
  bool is_reached(uint64_t number) const;
  void wait(uint64_t number) const;

 private:
  struct Records;

  support::Descriptor file_;
  Records* records_;
};

}  // namespace pk::cudart
