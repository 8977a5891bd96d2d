// A queue's commands, and how threads share out the one at its head.
//
// A command's units (blocks, or pieces of a copy) are cut into one lane for each thread, so that a
// thread finds the same data in its cache launch after launch. Each lane runs in ascending order,
// and a thread with nothing left takes from the lowest lane that has work. So the lowest block that
// is not done always gets to run, and a block may wait for any lower one.
#pragma once

#include <polykern/cpu_kernel.h>
#include <polykern/plugin.h>

#include <array>
#include <atomic>
#include <variant>
#include <vector>

#include "backends/cpu/workspace.hpp"
#include "support/threads.hpp"

namespace pk::cpu {

class Stream;

// The unit of copies and fills.
inline constexpr uint64_t piece_size = uint64_t{32} << 10;

struct Launch {
  pk_cpu_kernel kernel;
  pk_cpu_geometry geometry;
  bool is_in_order;  // a block may wait for earlier ones, so those must have started
};

// Its pieces are cut as if the rows had no gaps.
struct Rows {
  std::byte* destination;
  const std::byte* source;
  uint64_t destination_pitch;
  uint64_t source_pitch;
  uint64_t width;
  uint64_t size;
};

struct Timestamp {
  support::Clock::time_point* time;
};

using Action = std::variant<std::monostate, Launch, pk_plugin_copy, pk_plugin_fill, Rows, Timestamp>;

// The moment at which a stream has finished `count` commands.
struct Point {
  Stream* stream = nullptr;
  uint64_t count = 0;
};

void copy_pieces(const pk_plugin_copy& copy, uint64_t first, uint64_t end);
void row_pieces(const Rows& rows, uint64_t first, uint64_t end);
void fill_pieces(const pk_plugin_fill& fill, uint64_t first, uint64_t end);

class Stream {
 public:
  static constexpr uint64_t capacity = 1024;

  struct Participant {
    uint32_t lane;
    Pages& workspace;
    uint64_t limit = UINT64_MAX;                    // it takes no part in commands from this one on
    const std::atomic<uint32_t>* recall = nullptr;  // it stops early once this is not zero
  };

  struct Outcome {
    uint64_t number = 0;  // of the command
    bool worked = false;
    bool finished_command = false;
    bool out_of_memory = false;
  };

  explicit Stream(uint32_t lane_count) : lanes_(lane_count) {}

  uint64_t submitted() const { return submitted_.load(); }
  uint64_t finished() const { return finished_.load(); }
  bool idle() const { return finished() == submitted(); }

  // For one thread at a time, and only while there is room.
  void push(const Action& action, uint64_t units, Point after, const void* arguments, size_t argument_size);

  // No thread takes up a command of no units. This ends the oldest, in a stream that has only such.
  void finish_by_hand() { ++finished_; }

  struct Head {
    uint64_t number = 0;
    uint64_t units = 0;  // 0 if it can't start yet or has nothing left to claim
    uint64_t first_ticket = 0;
  };
  Head head() const;

  // Takes part in the command at the head, until none of it is left to start.
  Outcome work(const Participant& participant);

  // These three are its StreamSet's.
  Stream* next_closed = nullptr;
  std::atomic<uint64_t>* busy_marks = nullptr;
  uint64_t busy_mark = 0;

  std::atomic<uint64_t> awaited{0};  // the latest point that another stream waits for
  std::atomic<uint32_t> sleepers{0};
  support::Signal progress;
  alignas(64) std::atomic<uint32_t> helpers{0};

 private:
  struct alignas(16) ArgumentBytes {
    std::byte bytes[16];
  };

  // The atomic members are read by threads that have no share yet, while the slot may be reused.
  struct alignas(64) Command {
    std::atomic<uint64_t> units{0};
    std::atomic<uint64_t> first_ticket{0};  // 0 unless its units start in order
    std::atomic<Stream*> after_stream{nullptr};
    std::atomic<uint64_t> after_count{0};
    Action action;
    std::vector<ArgumentBytes> arguments;
  };

  // Holds the number of the command last claimed from and how far, so it needs no reset.
  struct alignas(128) Lane {
    std::atomic<uint64_t> claimed{0};
  };

  struct Range {
    uint64_t first = 0;
    uint64_t end = 0;
  };

  Range claim(uint64_t number, uint64_t units, uint32_t lane);
  Range claim_next(const Head& head);
  // Runs what is left of a lane. False if it stopped early.
  bool drain(const Head& head, uint32_t lane, const Participant& participant, Outcome& outcome);
  static bool run(const Command& command, Range range, Pages& workspace);

  alignas(128) std::atomic<uint64_t> submitted_{0};
  std::atomic<uint64_t> finished_{0};
  std::atomic<uint64_t> exhausted_{0};  // commands before this one have nothing left to claim
  alignas(128) std::atomic<uint64_t> units_done_{0};
  // Units that start in order are numbered across commands, so these need no reset.
  alignas(128) std::atomic<uint64_t> next_ticket_{1};
  uint64_t tickets_end_ = 1;
  alignas(128) std::vector<Lane> lanes_;
  std::array<Command, capacity> commands_;
};

}  // namespace pk::cpu
