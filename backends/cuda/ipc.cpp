// Device memory that several processes use.
#include <cstring>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {

void describe_ipc(uint64_t address, pk_ipc_memory& described) {
  Address start{};
  size_t size = 0;
  driver->address_range(&start, &size, address);
  CUipcMemHandle key;
  driver->ipc_describe(&key, start);
  static_assert(sizeof key == sizeof described.key);
  std::memcpy(described.key, &key, sizeof key);
  described.offset = address - start;
  described.allocation_size = size;
}

uint64_t open_ipc(const pk_ipc_memory& described) {
  Address start{};
  driver->ipc_open(&start, std::bit_cast<CUipcMemHandle>(described.key), CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  return start;
}

void close_ipc(const Context& context, uint64_t start) noexcept { release(context, driver->ipc_close, start); }

}  // namespace pk::stream_driver
