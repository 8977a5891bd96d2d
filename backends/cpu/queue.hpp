// The plugin's queues and events, over the scheduler's streams.
#pragma once

#include <memory>
#include <polykern/plugin.hpp>

namespace pk::cpu {

std::unique_ptr<plugin::Queue> make_queue();
std::unique_ptr<plugin::Event> make_event(bool timed);

}  // namespace pk::cpu
