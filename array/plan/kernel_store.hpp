// The kernels that the library keeps loaded on a device.
#pragma once

#include <unordered_map>

#include "array/expression/fingerprint.hpp"
#include "support/owned.hpp"

namespace pk::array {

using SharedKernel = std::shared_ptr<pk_kernel_t>;

// It drops those that have not been asked for in a long time. The disk cache still has them.
class KernelStore {
 public:
  // Null where it has none.
  SharedKernel find(const Fingerprint& key);
  SharedKernel add(const Fingerprint& key, const SharedKernel& kernel);

 private:
  using Table = std::unordered_map<Fingerprint, SharedKernel, FingerprintHash>;

  Table recent_, older_;  // under Lock::array_tables
};

}  // namespace pk::array
