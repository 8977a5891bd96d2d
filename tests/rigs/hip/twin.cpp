#include "twin.hpp"

#include <elf.h>

#include <cstring>

#include "format/protocol.hpp"

namespace pk::hip_rig {
namespace {

// It follows the twin, and the section headers follow it. So a truncated copy is a damaged ELF file.
struct Footer {
  char hash[32];
  uint64_t twin_size;
};

Elf64_Ehdr header_of(const void* code_object) {
  Elf64_Ehdr header;
  std::memcpy(&header, code_object, sizeof header);
  return header;
}

}  // namespace

std::string with_twin(const std::string& code_object, const Twin& twin) {
  const std::string encoded = format::encode(std::vector<format::Image>{twin, {.kernels = twin.originals}});
  Footer footer{.twin_size = encoded.size()};
  format::hash(encoded).copy(footer.hash, sizeof footer.hash);

  Elf64_Ehdr header = header_of(code_object.data());
  const std::string sections = code_object.substr(header.e_shoff, size_t{header.e_shnum} * header.e_shentsize);
  std::string result = code_object;
  result.append(8 - (result.size() + encoded.size()) % 8, '\0').append(encoded);
  result.append(reinterpret_cast<const char*>(&footer), sizeof footer);
  header.e_shoff = result.size();
  std::memcpy(result.data(), &header, sizeof header);
  return result + sections;
}

std::optional<Twin> find_twin(const void* code_object) {
  const uint64_t footer_offset = header_of(code_object).e_shoff - sizeof(Footer);
  const char* const footer_start = static_cast<const char*>(code_object) + footer_offset;
  Footer footer;
  std::memcpy(&footer, footer_start, sizeof footer);
  if (footer.twin_size > footer_offset) return std::nullopt;
  const std::string_view encoded(footer_start - footer.twin_size, footer.twin_size);
  if (format::hash(encoded) != std::string_view(footer.hash, sizeof footer.hash)) return std::nullopt;
  const std::vector<format::Image> images = format::decode_images(encoded);
  return Twin{images.at(0), images.at(1).kernels};
}

}  // namespace pk::hip_rig
