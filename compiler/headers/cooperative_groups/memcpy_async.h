// A copy that a group shares. It is made at once, so waiting for it is only a barrier.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class Group, class Element>
__PK_BUILTIN void memcpy_async(const Group& group, Element* to, const Element* from, size_t bytes) {
  if constexpr (__is_void(Element)) {
    memcpy_async(group, static_cast<char*>(to), static_cast<const char*>(from), bytes);
  } else {
    const size_t count = bytes / sizeof(Element);
    for (size_t i = group.thread_rank(); i < count; i += group.size()) to[i] = from[i];
    if (group.thread_rank() == 0) memcpy(to + count, from + count, bytes % sizeof(Element));
  }
}

template <class Group, class Element>
__PK_BUILTIN void memcpy_async(const Group& group, Element* to, size_t to_count, const Element* from,
                               size_t from_count) {
  memcpy_async(group, to, from, min(to_count, from_count) * sizeof(Element));
}

template <class Group>
__PK_BUILTIN void wait(const Group& group) {
  group.sync();
}

template <unsigned stages, class Group>
__PK_BUILTIN void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
