#include "core/launch/graph.hpp"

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
  if (is_debugged(*kernel)) extents = extents_of(packed, args);
  buffers = std::move(held);
  attach(launch, arguments, layout);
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

void Graph::add_copy(CopyPlan plan, std::shared_ptr<Buffer> destination, std::shared_ptr<Buffer> source) {
  Step step{.buffers = {std::move(destination), std::move(source)},
            .accesses = {plan.accesses().begin(), plan.accesses().end()}};
  plan.emit([&](const MemoryStep& part) { step.memory_steps.push_back(part); });
  step.scratch = std::move(plan.scratch);
  append(std::move(step));
}

void Graph::add_fill(const FillPlan& plan, std::shared_ptr<Buffer> buffer) {
  Step step{.buffers = {std::move(buffer)}, .accesses = {plan.accesses().begin(), plan.accesses().end()}};
  plan.emit([&](const MemoryStep& part) { step.memory_steps.push_back(part); });
  append(std::move(step));
}

uint32_t Graph::append(Step step) {
  constexpr size_t most_steps = 1 << 20;
  device_.require_usable();
  const std::lock_guard lock(mutex_);
  if (steps_.size() == most_steps) fail<CallError>(PK_ERROR_OUT_OF_RANGE, "a graph holds at most {} steps", most_steps);
  retire_instances();
  step.native_position = native_step_count_;
  const Step& added = steps_.emplace_back(std::move(step));
  native_step_count_ += added.launches() ? 1 : static_cast<uint32_t>(added.memory_steps.size());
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
  if (!step.launches()) return;
  for (Instance& instance : instances_) instance.mark_stale(position);
}

void Graph::summarize() {
  accesses_.clear();
  images_.clear();
  seeded_.clear();
  reporting_.clear();
  needs_ = {};
  is_debugged_ = false;
  for (uint32_t position = 0; position < steps_.size(); ++position) {
    const Step& step = steps_[position];
    if (step.kernel != nullptr && !step.launches()) continue;
    accesses_.insert(accesses_.end(), step.accesses.begin(), step.accesses.end());
    if (step.kernel == nullptr) continue;
    is_debugged_ = is_debugged_ || is_debugged(*step.kernel);
    if (step.kernel->offset_of(detail::LaunchField::seed) != format::none) seeded_.push_back(position);
    const MessageNeeds& needs = step.kernel->messages;
    if (!needs.any()) continue;
    reporting_.push_back(position);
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
    if (instance.native != nullptr) natives.push_back(instance.native);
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
  if (native_step_count_ == 0) return;
  if (!is_summarized_) summarize();
  if (is_debugged_) return replay_and_wait(queue);
  // A trace shows each kernel by name, which it can't inside the plugin's graph.
  if (device_.table().graph_create == nullptr || tracing()) {
    replay_by_steps(queue);
  } else {
    replay_natively(queue);
  }
}

void Graph::replay_and_wait(Queue& queue) {
  for (Step& step : steps_) {
    if (step.launches()) {
      launch_and_wait(queue, *step.kernel, step.launch, step.arguments.data(), step.accesses, step.extents);
    } else if (!step.memory_steps.empty()) {
      Submission submission(queue, step.accesses);
      for (const MemoryStep& part : step.memory_steps) enqueue(submission, part);
    }
  }
}

void Graph::replay_by_steps(Queue& queue) {
  Submission submission(queue, accesses_, needs_);
  for (Step& step : steps_) {
    for (const MemoryStep& part : step.memory_steps) enqueue(submission, part);
    if (!step.launches()) continue;
    set_queue_fields(*step.kernel, step.arguments.data(), submission);
    submission.launch(step.launch, step.kernel->name);
  }
  submission.count_commands(native_step_count_ - 1);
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
  if (instance.native == nullptr) instantiate(instance, submission);
  if (std::exchange(instance.messages, submission.messages()) != submission.messages()) {
    for (const uint32_t position : reporting_) instance.mark_stale(position);
  }
  for (; !instance.stale.empty(); instance.stale.pop_back()) {
    Step& step = steps_[instance.stale.back()];
    set_queue_fields(*step.kernel, step.arguments.data(), submission);
    device_.call(&pk_plugin::graph_update, instance.native, step.native_position, &step.launch);
    instance.is_stale[instance.stale.back()] = false;
  }
  for (const uint32_t position : seeded_) instance.mark_stale(position);
  instance.last_replay.ticket = submission.ticket();
  submission.launch(instance.native);
}

void Graph::instantiate(Instance& instance, Submission& submission) {
  std::vector<pk_plugin_step> parts;
  for (Step& step : steps_) {
    for (const MemoryStep& part : step.memory_steps) {
      parts.push_back({.copy = std::get_if<pk_plugin_copy>(&part), .fill = std::get_if<pk_plugin_fill>(&part)});
    }
    if (!step.launches()) continue;
    set_queue_fields(*step.kernel, step.arguments.data(), submission);
    parts.push_back({.launch = &step.launch});
  }
  pk_plugin_graph created = nullptr;
  device_.call(&pk_plugin::graph_create, device_.native(), parts.data(), native_step_count_, &created);
  instance.native = created;
  instance.messages = submission.messages();
}

}  // namespace pk::core

using namespace pk::core;

pk_status pk_graph_create(pk_device device, pk_graph* graph) {
  return guard(__func__, [&] {
    pk_graph& result = cleared(graph, "graph");
    result = make_handle(std::make_shared<Graph>(device_of(device)));
  });
}

pk_status pk_graph_add_launch(pk_graph graph, pk_kernel kernel, const pk_launch_config* config, const pk_arg* args,
                              uint32_t arg_count, uint32_t* step) {
  return guard(__func__, [&] {
    clear(step);
    const Pin<Graph> pinned(graph);
    const uint32_t position =
        pinned->add_launch(Pin<Kernel>(kernel).share(), config, required_array(args, arg_count, "args"));
    if (step != nullptr) *step = position;
  });
}

pk_status pk_graph_add_copy(pk_graph graph, pk_buffer destination, uint64_t destination_offset, pk_buffer source,
                            uint64_t source_offset, uint64_t size) {
  return guard(__func__, [&] {
    const Pin<Graph> pinned(graph);
    const Pin<Buffer> written(destination);
    const Pin<Buffer> read(source);
    require_same_device(written->device, "destination", pinned->device());
    require_same_device(read->device, "source", pinned->device());
    const auto [to, from] = copy_ranges(*written, destination_offset, *read, source_offset, size);
    pinned->add_copy(CopyPlan(to, from), written.share(), read.share());
  });
}

pk_status pk_graph_add_fill(pk_graph graph, pk_buffer buffer, uint64_t offset, uint64_t size, const void* pattern,
                            uint32_t pattern_size) {
  return guard(__func__, [&] {
    const Pin<Graph> pinned(graph);
    const Pin<Buffer> written(buffer);
    require_same_device(written->device, "buffer", pinned->device());
    pinned->add_fill(FillPlan(Range::of(*written, offset, size), pattern, pattern_size), written.share());
  });
}

pk_status pk_graph_set_args(pk_graph graph, uint32_t step, const pk_arg* args, uint32_t arg_count) {
  return guard(__func__, [&] { Pin<Graph>(graph)->set_args(step, required_array(args, arg_count, "args")); });
}

pk_status pk_graph_launch(pk_queue queue, pk_graph graph) {
  return guard(__func__, [&] {
    const Pin<Queue> runner(queue);
    Pin<Graph>(graph)->launch(*runner);
  });
}

pk_status pk_graph_release(pk_graph graph) { return release_handle<Graph>(__func__, graph); }
