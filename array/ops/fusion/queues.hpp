// Each queue's backlog, and starting it for a wait, or for a use of its arrays from anywhere.
#pragma once

#include "array/ops/fusion/backlog.hpp"

namespace pk::array {

Backlog& backlog_of(Context& context);

// Before this queue's backlog takes such a use: starts the work of other queues that it must follow.
void settle_other_queues(Context& context, Backlog& backlog, Storage& storage, Storage::Use use);

// Whether there is such work.
bool has_work_elsewhere(Backlog& backlog, Storage& storage, Storage::Use use);

}  // namespace pk::array
