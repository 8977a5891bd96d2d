#include "queue.hpp"

namespace pk::vulkan {
namespace {

constexpr uint64_t chunk_size = 1 << 20;
constexpr size_t max_chunks = 16;

}  // namespace

Event::Event(Context& context, bool timed) : context_(context) {
  if (timed) timestamp_ = context.take_timestamp();
}

Event::~Event() {
  if (!timestamp_) return;
  context_.timer().forget(*this);
  context_.give_back(*timestamp_);
}

double Event::seconds_since(plugin::Event& start) {
  return context_.timer().seconds_between({start, context_.read(static_cast<Event&>(start).timestamp_.value())},
                                          {*this, context_.read(timestamp_.value())});
}

void Queue::launch(const pk_plugin_launch& launch) {
  const bool is_indirect = plugin::kernel_of<Kernel>(launch).has_indirect_arguments();
  stream_->push(
      Command(std::in_place_type<Dispatch>, context_, launch, is_indirect ? stage(arguments_of(launch)).address : 0));
}

void Queue::copy(const pk_plugin_copy& copy) {
  transfers_.add_copy(copy, [this](const Command& command) { stream_->push(command); });
}

void Queue::copy_rows(const pk_plugin_rows& rows) {
  transfers_.add_rows(rows, [this](const Command& command) { stream_->push(command); });
}

void Queue::fill(const pk_plugin_fill& fill) {
  transfers_.add_fill(fill, [this](const Command& command) { stream_->push(command); });
}

void Queue::write(const pk_plugin_memory& destination, std::span<const std::byte> source) {
  copy({destination, stage(source), source.size()});
}

void Queue::record(plugin::Event& event) {
  auto& own = static_cast<Event&>(event);
  if (own.timestamp_) {
    own.context_.timer().forget(own);
    stream_->push(*own.timestamp_);
  }
  own.number_ = stream_->mark();
  own.stream_ = stream_;
  if (own.timestamp_) own.context_.timer().watch(own);
}

void Queue::wait_for(plugin::Event& event) {
  const auto& own = static_cast<Event&>(event);
  stream_->push_wait(own.stream_, own.number_);
}

pk_plugin_memory Queue::stage(std::span<const std::byte> bytes) {
  if (ring_.empty() || filled_ + bytes.size() > chunk_size) {
    // A launch that failed after staging has left a number that no command has yet.
    const uint64_t oldest = ring_.empty() ? 0 : std::min(ring_.front().last_reader, stream_->pushed());
    if (ring_.size() == max_chunks) stream_->wait(oldest);
    if (!ring_.empty() && stream_->reached(oldest)) {
      std::ranges::rotate(ring_, ring_.begin() + 1);
    } else {
      ring_.push_back({std::make_unique<Memory>(context_, upload_memory, chunk_size), 0});
    }
    filled_ = 0;
  }
  const pk_plugin_memory place = ring_.back().memory->at(filled_);
  std::ranges::copy(bytes, static_cast<std::byte*>(place.host));
  filled_ += round_up(bytes.size(), 16);
  ring_.back().last_reader = stream_->pushed() + 1;
  return place;
}

}  // namespace pk::vulkan
