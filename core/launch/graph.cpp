#include "core/launch/graph.hpp"

#include "core/launch/cooperative.hpp"
#include "core/launch/debug.hpp"
#include "support/caller.hpp"

namespace pk::core {

void Graph::Step::take(PackedArguments& packed, std::span<const pk_arg> args) {
  std::vector<std::shared_ptr<void>> held;
  for (const Pin<Buffer>& buffer : packed.buffers()) held.push_back(buffer.share());
  for (const AddressMap::Allocation& allocation : packed.addressed()) held.push_back(allocation.owner);
  // Never empty, so that the plugin gets a valid pointer.
  arguments.reserve(1);
  arguments.assign(packed.bytes().begin(), packed.bytes().end());
  layout.assign(packed.layout().begin(), packed.layout().end());
  accesses.assign(packed.accesses().begin(), packed.accesses().end());
  if (is_cooperative(launch)) accesses = cooperate(*kernel, arguments.data(), accesses);
  if (is_debugged(*kernel)) extents = extents_of(packed, args);
  buffers = std::move(held);
  attach(launch, arguments, layout);
}

bool Graph::Step::is_direct() const {
  return call || is_cooperative(launch) ||
         std::ranges::any_of(memory_steps, [](auto& part) { return std::holds_alternative<pk_plugin_rows>(part); });
}

void Graph::Step::enqueue_on(Submission& submission) {
  for (const MemoryStep& part : memory_steps) enqueue(submission, part);
  if (call) submission.call(call->function, call->user_data);
  if (!launches()) return;
  set_queue_fields(*kernel, arguments.data(), submission);
  submission.launch(launch, kernel->name);
}

void Graph::Instance::mark_stale(uint32_t position) {
  if (!is_stale[position]) stale.push_back(position);
  is_stale[position] = true;
}

Graph::~Graph() {
  guard("pk_graph_release", [this] { retire_instances(); });
}

uint32_t Graph::add_launch(std::shared_ptr<Kernel> kernel, const pk_launch_config* config,
                           std::span<const pk_arg> args) {
  require_same_device(kernel->device, "kernel", device_);
  Step step{.launch = plan_launch(*kernel, config)};
  PackedArguments packed(*kernel, args);
  step.kernel = std::move(kernel);
  step.take(packed, args);
  return append(std::move(step));
}

uint32_t Graph::append(Step step) {
  constexpr size_t most_steps = 1 << 20;
  device_.require_usable();
  const std::lock_guard lock(mutex_);
  if (steps_.size() == most_steps) fail<CallError>(PK_ERROR_OUT_OF_RANGE, "a graph holds at most {} steps", most_steps);
  retire_instances();
  step.segment = static_cast<uint32_t>(direct_steps_.size());
  step.native_position = last_segment_size_;
  const Step& added = steps_.emplace_back(std::move(step));
  command_count_ += added.command_count();
  last_segment_size_ += added.command_count();
  if (added.is_direct()) {
    direct_steps_.push_back(static_cast<uint32_t>(steps_.size() - 1));
    last_segment_size_ = 0;
  }
  is_summarized_ = false;
  return static_cast<uint32_t>(steps_.size() - 1);
}

void Graph::set_args(uint32_t position, std::span<const pk_arg> args) {
  device_.require_usable();
  const std::lock_guard lock(mutex_);
  if (position >= steps_.size()) {
    fail<CallError>(PK_ERROR_OUT_OF_RANGE, "there is no step {}; the graph has {}", position, steps_.size());
  }
  Step& step = steps_[position];
  if (step.kernel == nullptr) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "step {} is not a launch", position);
  PackedArguments packed(*step.kernel, args);
  if (!std::ranges::equal(packed.layout(), step.layout, {}, &pk_plugin_parameter::size, &pk_plugin_parameter::size)) {
    fail(PK_ERROR_INVALID_ARGUMENT, "{}: the arguments' sizes differ from those that step {} was recorded with",
         step.kernel->name, position);
  }
  if (!std::ranges::equal(packed.accesses(), step.accesses)) is_summarized_ = false;
  step.take(packed, args);
  if (!step.launches() || step.is_direct()) return;
  for (Instance& instance : instances_) instance.mark_stale(position);
}

void Graph::summarize() {
  accesses_.clear();
  images_.clear();
  seeded_.clear();
  reporting_.clear();
  needs_ = {};
  needs_waits_ = false;
  for (uint32_t position = 0; position < steps_.size(); ++position) {
    const Step& step = steps_[position];
    if (step.kernel != nullptr && !step.launches()) continue;
    accesses_.insert(accesses_.end(), step.accesses.begin(), step.accesses.end());
    needs_waits_ = needs_waits_ || (step.call && device_.table().queue_call == nullptr);
    if (step.kernel == nullptr) continue;
    needs_waits_ = needs_waits_ || is_debugged(*step.kernel);
    if (step.kernel->offset_of(detail::LaunchField::seed) != format::none && !step.is_direct())
      seeded_.push_back(position);
    const MessageNeeds& needs = step.kernel->messages;
    if (!needs.any()) continue;
    if (!step.is_direct()) reporting_.push_back(position);
    needs_.fault = needs_.fault || needs.fault;
    needs_.output = needs_.output || needs.output;
    if (std::ranges::count(images_, needs.images[0]) == 0) images_.push_back(needs.images[0]);
  }
  needs_.images = images_;
  // Each resource's writes sort first, and are what is kept.
  std::ranges::sort(accesses_, std::greater{}, [](Access access) { return std::pair(access.usage, access.writes); });
  accesses_.erase(std::ranges::unique(accesses_, {}, &Access::usage).begin(), accesses_.end());
  // An earlier step may read what a later one replaces.
  for (Access& access : accesses_) access.replaces = false;
  is_summarized_ = true;
}

void Graph::retire_instances() {
  if (instances_.empty()) return;
  Fence replays;
  std::vector<pk_plugin_graph> natives;
  for (const Instance& instance : instances_) {
    replays.add(instance.last_replay);
    std::ranges::remove_copy(instance.natives, std::back_inserter(natives), nullptr);
  }
  // The plugin's graphs refer to its kernels.
  std::vector<std::shared_ptr<Kernel>> kernels;
  for (const Step& step : steps_) kernels.push_back(step.kernel);
  device_.reaper().retire(std::move(replays), [&device = device_, natives, kernels] {
    for (pk_plugin_graph native : natives) device.destroy(&pk_plugin::graph_destroy, native);
  });
  instances_.clear();
}

void Graph::launch(Queue& queue) {
  require_same_device(device_, "graph", queue.device());
  device_.require_usable();
  // Before the lock, since the wait callback may use this graph.
  queue.keep_pace();
  const std::lock_guard lock(mutex_);
  if (command_count_ == 0) return;
  if (!is_summarized_) summarize();
  if (needs_waits_) return replay_and_wait(queue);
  // A trace shows each kernel by name, which it can't inside the plugin's graph.
  if (device_.table().graph_create == nullptr || tracing()) {
    replay_by_steps(queue);
  } else {
    replay_natively(queue);
  }
}

void Graph::replay_and_wait(Queue& queue) {
  for (Step& step : steps_) {
    if (step.launches() && is_debugged(*step.kernel)) {
      launch_and_wait(queue, *step.kernel, step.launch, step.arguments.data(), step.accesses, step.extents);
    } else if (step.call && device_.table().queue_call == nullptr) {
      step.call->run_after_wait(queue);
    } else if (step.command_count() != 0) {
      Submission submission(queue, step.accesses, step.launches() ? step.kernel->messages : MessageNeeds{});
      step.enqueue_on(submission);
    }
  }
}

void Graph::replay_by_steps(Queue& queue) {
  Submission submission(queue, accesses_, needs_);
  for (Step& step : steps_) step.enqueue_on(submission);
  submission.count_commands(command_count_ - 1);
}

void Graph::replay_natively(Queue& queue) {
  const auto known = std::ranges::find(instances_, &queue, [](const Instance& each) { return each.last_replay.queue; });
  Instance& instance =
      known != instances_.end()
          ? *known
          : instances_.emplace_back(Instance{.last_replay = {&queue, 0}, .is_stale = std::vector<bool>(steps_.size())});
  if (needs_.fault && (instance.fault_record == nullptr || instance.fault_record->has_faulted())) {
    instance.fault_record = std::make_shared<FaultRecords>(device_, 1);
  }
  MessageNeeds needs = needs_;
  needs.fault_records = &instance.fault_record;
  Submission submission(queue, accesses_, needs);
  if (instance.natives.size() <= direct_steps_.size()) instantiate(instance, submission);
  if (std::exchange(instance.messages, submission.messages()) != submission.messages()) {
    for (const uint32_t position : reporting_) instance.mark_stale(position);
  }
  for (; !instance.stale.empty(); instance.stale.pop_back()) {
    Step& step = steps_[instance.stale.back()];
    set_queue_fields(*step.kernel, step.arguments.data(), submission);
    device_.call(&pk_plugin::graph_update, instance.natives[step.segment], step.native_position, &step.launch);
    instance.is_stale[instance.stale.back()] = false;
  }
  for (const uint32_t position : seeded_) instance.mark_stale(position);
  instance.last_replay.ticket = submission.ticket();
  for (size_t segment = 0; segment < instance.natives.size(); ++segment) {
    if (instance.natives[segment] != nullptr) submission.launch(instance.natives[segment]);
    if (segment < direct_steps_.size()) steps_[direct_steps_[segment]].enqueue_on(submission);
  }
}

void Graph::instantiate(Instance& instance, Submission& submission) {
  std::vector<pk_plugin_step> parts;
  const auto end_segment = [&] {
    pk_plugin_graph created = nullptr;
    if (!parts.empty()) {
      device_.call(&pk_plugin::graph_create, device_.native(), parts.data(), static_cast<uint32_t>(parts.size()),
                   &created);
    }
    instance.natives.push_back(created);
    parts.clear();
  };
  // An earlier try may have failed half way.
  if (instance.natives.empty()) instance.messages = submission.messages();
  for (Step& step : steps_) {
    if (step.segment < instance.natives.size()) continue;
    if (step.is_direct()) {
      end_segment();
      continue;
    }
    for (const MemoryStep& part : step.memory_steps) {
      parts.push_back({.copy = std::get_if<pk_plugin_copy>(&part), .fill = std::get_if<pk_plugin_fill>(&part)});
    }
    if (!step.launches()) continue;
    set_queue_fields(*step.kernel, step.arguments.data(), submission);
    parts.push_back({.launch = &step.launch});
  }
  end_segment();
}

}  // namespace pk::core
