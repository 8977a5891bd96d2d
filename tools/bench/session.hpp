// The device under test, its peers, and how they are timed.
#pragma once

#include <chrono>
#include <map>

#include "outcome.hpp"
#include "runtime.hpp"

namespace pk::bench {

enum class Peer { cuda_driver, nvrtc, our_cuda, vulkan_driver, openmp, pocl, ispc };

struct Contender {
  std::string side;
  std::function<double()> sample;  // does the job once, and returns the seconds that count
};

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> samples);

class Session {
 public:
  // Under `quick`, inputs are small and each is timed once: enough to check the results.
  explicit Session(bool quick);

  const pk_device_info& device() const { return device_; }
  bool quick() const { return quick_; }
  bool backend_is(std::string_view name) const { return device_.backend == name; }
  bool is_gpu() const { return device_.kind == PK_DEVICE_DISCRETE_GPU || device_.kind == PK_DEVICE_INTEGRATED_GPU; }

  Runtime& ours() { return *ours_; }

  // Ours, then those of `peers` that suit the backend and can run here.
  std::vector<Runtime*> sides(const std::vector<Peer>& peers);

  // Why peers could not run, each told once.
  std::vector<std::string> take_absent_peers() { return std::move(absent_peers_); }

  void note_absent_peer(const std::string& reason) { absent_peers_.push_back(reason); }

  // The contenders take turns, in a changing order, for at least `rounds` rounds. Gives each one's median.
  Outcome race(const std::vector<Contender>& contenders, int rounds = 5) const;

  // Races the samplers that `prepare` makes for each side.
  Outcome race(const std::vector<Peer>& peers, const std::function<std::function<double()>(Runtime&)>& prepare,
               int rounds = 5);

 private:
  bool suits(Peer peer) const;
  std::unique_ptr<Runtime> open(Peer peer) const;

  bool quick_;
  std::unique_ptr<Runtime> ours_;
  pk_device_info device_;
  std::map<Peer, std::unique_ptr<Runtime>> peers_;
  std::vector<std::string> absent_peers_;
};

struct Row {
  std::string name;
  std::function<Outcome(Session&)> run;
};

}  // namespace pk::bench
