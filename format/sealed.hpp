// The header that bundles and embedded code share: a magic number, a version, a length and a checksum.
#pragma once

#include <cstring>
#include <stdexcept>

#include "format/protocol.hpp"

namespace pk::format {

struct Seal {
  std::string_view magic;  // 8 bytes
  uint32_t version;
  const char* if_foreign;  // the error for bytes with another magic number

  struct Header {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
    uint64_t payload_size;
    char checksum[32];
  };

  std::string close(const std::string& payload) const {
    Header header{.version = version, .payload_size = payload.size()};
    magic.copy(header.magic, sizeof header.magic);
    hash(payload).copy(header.checksum, sizeof header.checksum);
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) + payload;
  }

  // Decodes the payload. It throws std::runtime_error, with words that follow the thing's name: "is cut short".
  template <class Value>
  Value open(std::string_view bytes, Value (*decode)(std::string_view)) const {
    Header header{};
    if (!bytes.starts_with(magic)) throw std::runtime_error(if_foreign);
    if (bytes.size() < sizeof header) throw std::runtime_error("is damaged: it is cut short");
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.version != version) {
      throw std::runtime_error("has format version " + std::to_string(header.version) + ", and this library reads " +
                               std::to_string(version) + "; build it with this version of Polykern");
    }
    expect(header.reserved == 0, "header");
    if (header.payload_size > bytes.size() - sizeof header) throw std::runtime_error("is damaged: it is cut short");
    expect(header.payload_size == bytes.size() - sizeof header, "length");
    const std::string_view payload = bytes.substr(sizeof header);
    expect(hash(payload) == std::string_view(header.checksum, sizeof header.checksum), "checksum");
    try {
      return decode(payload);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(std::string("is damaged: ") + error.what());
    }
  }

  static void expect(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(std::string("is damaged: it has an invalid ") + what);
  }
};

inline constexpr Seal embedded_seal{"\x89PKE\r\n\x1a\n", 1, "was not made by polykern-nvcc"};

}  // namespace pk::format
