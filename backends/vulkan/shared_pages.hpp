// Host memory that can be mapped a second time, at the address that the device has given it.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <polykern/plugin.hpp>

namespace pk::vulkan {

class SharedPages : plugin::Object {
 public:
  explicit SharedPages(uint64_t size) : size_(size), file_(memfd_create("polykern", MFD_CLOEXEC)) {
    if (file_ >= 0 && ftruncate(file_, static_cast<off_t>(size)) == 0) first_ = map(nullptr, 0);
    if (first_ != MAP_FAILED) return;
    const std::string cause = std::strerror(errno);
    close_file();
    throw plugin::Error(PK_ERROR_OUT_OF_MEMORY, "the host can't map the memory: " + cause);
  }

  ~SharedPages() override {
    for (void* mapping : {first_, second_}) {
      if (mapping != MAP_FAILED) munmap(mapping, size_);
    }
    close_file();
  }

  std::byte* data() const { return static_cast<std::byte*>(first_); }

  // False if the process has something else there, or can't have that address. For one success only.
  bool appear_at(uint64_t address) {
    void* const wanted = reinterpret_cast<void*>(address);
    if (wanted != first_) second_ = map(wanted, MAP_FIXED_NOREPLACE);
    // Linux before 4.17 takes the address as a hint.
    if (second_ != MAP_FAILED && second_ != wanted) munmap(std::exchange(second_, MAP_FAILED), size_);
    if (wanted != first_ && wanted != second_) return false;
    close_file();
    return true;
  }

 private:
  void* map(void* address, int flags) const {
    return mmap(address, size_, PROT_READ | PROT_WRITE, MAP_SHARED | flags, file_, 0);
  }

  void close_file() {
    if (file_ >= 0) close(std::exchange(file_, -1));
  }

  uint64_t size_;
  int file_;
  void* first_ = MAP_FAILED;
  void* second_ = MAP_FAILED;
};

}  // namespace pk::vulkan
