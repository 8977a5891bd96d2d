// Bounds checks for native images. Both drivers take an image without its size, and follow its offsets.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace pk::stream_driver {

// All of these throw PK_ERROR_INVALID_IMAGE where the bytes are not all there.
[[noreturn]] void damaged(std::string_view what);
std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size);

template <class Record>
Record read(std::string_view bytes, uint64_t offset) {
  Record record;
  std::memcpy(&record, slice(bytes, offset, sizeof record).data(), sizeof record);
  return record;
}

inline bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

// Checks the tables, names, symbols and relocations of a 64-bit ELF file, and returns its sections.
std::vector<Elf64_Shdr> check_elf(std::string_view bytes, uint16_t machine);

struct Note {
  uint32_t type;
  std::string_view contents;
};

std::vector<Note> notes_of(std::string_view bytes, const std::vector<Elf64_Shdr>& sections);

}  // namespace pk::stream_driver
