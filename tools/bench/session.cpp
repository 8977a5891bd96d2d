#include "session.hpp"

#include <algorithm>

#include "peers/peers.hpp"
#include "polykern_runtime.hpp"

namespace pk::bench {
namespace {

constexpr std::array peer_names{"CUDA driver", "NVRTC", "Polykern on CUDA", "Vulkan driver", "OpenMP", "PoCL", "ISPC"};

const char* name_of(Peer peer) { return peer_names.at(static_cast<size_t>(peer)); }

// Samples for about `seconds`. The start of a turn does not count: the GPU changes context, caches
// refill, and the last contender's threads still spin. A job that outlasts all that needs it only once.
void take_turn(const Contender& contender, double seconds, std::vector<double>& samples) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
  if (samples.empty() || samples.back() < seconds) {
    do {
      contender.sample();
    } while (elapsed() < seconds / 4);
  }
  do {
    samples.push_back(contender.sample());
  } while (elapsed() < seconds);
}

}  // namespace

double median(std::vector<double> samples) {
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, middle);
  return *middle;
}

Session::Session(bool quick)
    : quick_(quick), ours_(open_polykern(nullptr, "Polykern")), device_(describe_device(nullptr)) {}

bool Session::suits(Peer peer) const {
  switch (peer) {
    case Peer::cuda_driver:
      return backend_is("cuda");
    case Peer::nvrtc:
      return backend_is("cuda") || (backend_is("vulkan") && is_gpu());
    case Peer::our_cuda:
      return backend_is("vulkan") && is_gpu();
    case Peer::vulkan_driver:
      return backend_is("vulkan");
    default:
      return backend_is("cpu");
  }
}

std::unique_ptr<Runtime> Session::open(Peer peer) const {
  switch (peer) {
    case Peer::cuda_driver:
      // With our compiler's code, so that only the host's side differs.
      return open_cuda(device_.name, name_of(peer), [](const std::string& source, const std::string& architecture) {
        return native_code(source, "cuda:" + architecture);
      });
    case Peer::nvrtc:
      return open_cuda(device_.name, name_of(peer), open_nvrtc());
    case Peer::our_cuda: {
      auto runtime = open_polykern("cuda", name_of(peer));
      if (describe_device("cuda").name != std::string_view(device_.name)) throw std::runtime_error("it is another GPU");
      return runtime;
    }
    case Peer::vulkan_driver:
      return open_vulkan(device_.name);
    case Peer::openmp:
      return open_openmp();
    case Peer::ispc:
      return open_ispc();
    default:
      return open_pocl();
  }
}

std::vector<Runtime*> Session::sides(const std::vector<Peer>& peers) {
  std::vector<Runtime*> result{ours_.get()};
  for (const Peer peer : peers) {
    if (!suits(peer)) continue;
    const auto [entry, is_new] = peers_.try_emplace(peer);
    try {
      if (is_new) entry->second = open(peer);
    } catch (const std::runtime_error& error) {
      absent_peers_.push_back(std::string(name_of(peer)) + ": " + error.what());
    }
    if (entry->second) result.push_back(entry->second.get());
  }
  return result;
}

Outcome Session::race(const std::vector<Contender>& contenders, int rounds) const {
  // Thread pools spin for some milliseconds after their work, which takes longer turns to outlast.
  const double turn_seconds = is_gpu() ? 0.008 : 0.06;
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = 0; round < (quick_ ? 1 : rounds); ++round) {
    for (size_t turn = 0; turn < contenders.size(); ++turn) {
      const size_t index = (round + turn) % contenders.size();
      if (quick_) {
        samples[index].push_back(contenders[index].sample());
      } else {
        take_turn(contenders[index], turn_seconds, samples[index]);
      }
    }
  }
  Outcome outcome;
  for (size_t index = 0; index < contenders.size(); ++index) {
    outcome.figures.push_back({contenders[index].side, median(samples[index]) * 1e6});
  }
  return outcome;
}

Outcome Session::race(const std::vector<Peer>& peers, const std::function<std::function<double()>(Runtime&)>& prepare,
                      int rounds) {
  std::vector<Contender> contenders;
  for (Runtime* side : sides(peers)) contenders.push_back({side->name(), prepare(*side)});
  return race(contenders, rounds);
}

}  // namespace pk::bench
