#include "graph.hpp"

namespace pk::vulkan {

void ReplayedGraph::launch(plugin::Queue& queue) {
  for (plugin::StoredStep& step : steps_) {
    const auto [launch, copy, fill] = step.get();
    if (launch != nullptr) queue.launch(*launch);
    if (copy != nullptr) queue.copy(*copy);
    if (fill != nullptr) queue.fill(*fill);
  }
}

Graph::Graph(const Context& context, Transfers& transfers, std::span<const pk_plugin_step> steps) : context_(context) {
  const auto add = [this](const Command& command) { commands_.push_back(command); };
  for (const auto [launch, copy, fill] : steps) {
    first_commands_.push_back(commands_.size());
    if (copy != nullptr) transfers.add_copy(*copy, add);
    if (fill != nullptr) transfers.add_fill(*fill, add);
    if (launch == nullptr) continue;
    if (plugin::kernel_of<Kernel>(*launch).has_indirect_arguments()) {
      argument_offsets_[commands_.size()] = arguments_.size();
      arguments_.resize(arguments_.size() + round_up(launch->argument_size, 16));
    }
    add({});
    Graph::update(first_commands_.size() - 1, *launch);
  }
}

void Graph::update(uint32_t step, const pk_plugin_launch& launch) {
  commands_[first_commands_.at(step)] = Dispatch(context_, launch, 0);
  if (const auto found = argument_offsets_.find(first_commands_[step]); found != argument_offsets_.end()) {
    std::ranges::copy(arguments_of(launch), &arguments_[found->second]);
  }
  current_.reset();
}

void Graph::launch(plugin::Queue& queue) {
  if (!current_) current_ = record();
  static_cast<Queue&>(queue).stream().push_recorded(current_->buffer, current_);
}

std::shared_ptr<Graph::Recording> Graph::record() {
  auto unused = std::ranges::find_if(recordings_, [](const auto& recording) { return recording.use_count() == 1; });
  if (unused == recordings_.end()) {
    auto created = std::make_shared<Recording>();
    created->pool = context_.create_command_pool();
    created->buffer = allocate_command_buffer(context_.device(), created->pool.get());
    if (!arguments_.empty()) created->arguments.emplace(context_, upload_memory, arguments_.size());
    unused = recordings_.insert(unused, created);
  }
  Recording& recording = **unused;
  if (recording.arguments) {
    std::ranges::copy(arguments_, static_cast<std::byte*>(recording.arguments->at(0).host));
    for (const auto& [command, offset] : argument_offsets_) {
      const uint64_t address = recording.arguments->at(offset).address;
      std::memcpy(std::get<Dispatch>(commands_[command]).constants.data(), &address, sizeof address);
    }
  }
  Recorder recorder(context_, recording.buffer, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  for (const Command& command : commands_) recorder.add(command);
  recorder.finish();
  return *unused;
}

}  // namespace pk::vulkan
