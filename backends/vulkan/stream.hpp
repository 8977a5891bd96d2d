// Carries one queue's commands to the driver.
//
// Recording a command takes about a microsecond and a submission several, so a caller only appends
// to a list. Whoever next asks about progress records and submits the list; if nobody does, the
// stream's own thread does so within a nap. Commands are numbered from 1, and each batch signals a
// timeline semaphore with the number of its last one.
//
// Streams share VkQueues, so nothing is submitted that waits for the host. A host function holds back the commands
// from its own on until the stream's thread has run it, and so does a wait for another stream that is held back.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "job_limit.hpp"

namespace pk::vulkan {

class Stream : plugin::Object {
 public:
  explicit Stream(Context& context);
  ~Stream() override;

  // One thread at a time may call these six.
  void push(const Command& command);
  // Returns a number that is reached once the work so far is done, whatever follows it.
  uint64_t mark();
  void push_wait(const std::shared_ptr<Stream>& other, uint64_t number);
  void push_recorded(VkCommandBuffer buffer, std::shared_ptr<void> owner);
  void push_call(pk_host_function function, void* user_data);
  // Gives up the thread and what the finished work held. Events may still ask about progress.
  void close();

  uint64_t pushed() const { return pushed_; }
  bool reached(uint64_t number);
  void wait(uint64_t number);

  // For exit, when the driver is about to take itself apart. The first waits a while for all work,
  // and the second also keeps every stream's thread out of the driver from then on.
  static void finish_all();
  static void stop_all();

 private:
  // What a batch holds beside its commands.
  struct Extras {
    const Stream* awaited = nullptr;
    uint64_t awaited_number = 0;
    VkCommandBuffer recorded = nullptr;
    std::shared_ptr<void> owner;
    pk_host_function function = nullptr;  // until it has returned
    void* user_data = nullptr;
  };

  struct Entry {
    Command command;
    Extras extras;  // only in the first entry of a batch
    bool ends_batch = false;
  };

  struct Batch {
    uint64_t number;
    VkCommandBuffer buffer;
    Extras extras;
    std::unique_ptr<JobTimes::Job> job;  // only under a job limit
  };

  void append(const Command& command, Extras extras);
  void run_thread();
  void run_due_function();
  static bool is_held_back(const Extras& extras);
  void flush();
  void flush_locked();
  // Returns how many of the entries it took.
  size_t submit(std::span<Entry> entries);
  void retire_batches();
  VkCommandBuffer reuse_buffer();
  uint64_t poll();
  void advance(uint64_t number);
  VkResult wait_in_driver(uint64_t number, uint64_t nanoseconds) const;

  const Context& context_;
  std::shared_ptr<Context::Lane> lane_;
  Owned<VkSemaphore> semaphore_;
  std::atomic<uint64_t> pushed_ = 0;
  std::atomic<uint64_t> submitted_ = 0;
  std::atomic<uint64_t> completed_ = 0;

  std::mutex pending_mutex_;
  std::vector<Entry> pending_;
  std::condition_variable wake_;
  bool is_asleep_ = false;
  bool is_closing_ = false;

  std::timed_mutex submit_mutex_;
  std::vector<Entry> taken_;  // between flushes, what is held back
  Owned<VkCommandPool> pool_;
  JobTimes job_times_;
  std::deque<Batch> batches_;
  std::vector<VkCommandBuffer> free_buffers_;
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;

  std::thread thread_;
};

}  // namespace pk::vulkan
