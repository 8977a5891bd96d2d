#include "core/memory/provenance.hpp"

namespace pk::core {
namespace {

// Numbers the walks over the nodes, so that each visits a node once. They use no recursion, since chains are long.
constinit uint64_t walk_count = 0;

using Nodes = support::SmallVector<Provenance*, 16>;

}  // namespace

void Provenance::settle(const std::shared_ptr<Fault>& own) {
  update();
  if (own != nullptr) add_fault(own);
  work_ = {};
  publish_state();
}

void Provenance::publish_state() {
  if (!is_settled() || !inputs_.empty()) return;
  state_.store(faults_.empty() ? State::sound : State::faulted, std::memory_order_release);
}

void Provenance::update() {
  const uint64_t walk = ++walk_count;
  for (Nodes path = {this}; !path.empty();) {
    Provenance& node = *path.back();
    node.last_walk_ = walk;
    const auto* next = std::ranges::find_if(node.inputs_, [&](const auto& input) {
      return input->is_settled() && !input->inputs_.empty() && input->last_walk_ != walk;
    });
    if (next != node.inputs_.end()) {
      path.push_back(next->get());
    } else {
      node.absorb_settled_inputs();
      path.truncate(path.size() - 1);
    }
  }
}

void Provenance::absorb_settled_inputs() {
  Inputs open;
  for (std::shared_ptr<Provenance>& input : inputs_) {
    for (const std::shared_ptr<Fault>& fault : input->faults_) add_fault(fault);
    if (input->is_settled()) {
      open.append(input->inputs_);
    } else {
      open.emplace_back(std::move(input));
    }
  }
  inputs_.truncate(0);
  std::ranges::sort(open);
  for (std::shared_ptr<Provenance>& input : open) {
    if (inputs_.empty() || inputs_.back() != input) add_input(std::move(input));
  }
  publish_state();
}

// A loop of launches may fault in every round. The first faults name the cause, and the latest is the least likely
// to have been accepted.
void Provenance::add_fault(const std::shared_ptr<Fault>& fault) {
  constexpr size_t most_kept = 8;
  if (std::ranges::count(faults_, fault) != 0) return;
  if (faults_.size() == most_kept) {
    const auto reported = std::ranges::find_if(faults_, &Fault::is_reported);
    faults_.erase(reported != faults_.end() ? reported : faults_.end() - 1);
  }
  faults_.push_back(fault);
}

Fence Provenance::unsettled_work() {
  Fence work;
  const uint64_t walk = ++walk_count;
  for (Nodes left = {this}; !left.empty();) {
    const Provenance& node = *left.back();
    left.truncate(left.size() - 1);
    if (!node.is_settled()) work.add(node.work_);
    for (const std::shared_ptr<Provenance>& input : node.inputs_) {
      if (std::exchange(input->last_walk_, walk) != walk) left.push_back(input.get());
    }
  }
  return work;
}

}  // namespace pk::core
