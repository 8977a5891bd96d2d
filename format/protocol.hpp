// What the core and the compiler say to each other. The compiler reads one request from standard
// input up to its end, writes one reply to standard output and exits. If no whole reply comes, it
// died, and its standard error may say why. It caps its own time and memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/image.hpp"

namespace pk::format {

struct Source {
  std::string name;
  std::string text;
};

struct Request {
  std::vector<Source> sources;  // a name's folder is searched for quoted includes
  std::vector<Source> headers;
  std::vector<std::string> include_dirs;
  std::vector<std::string> defines;
  std::vector<std::string> instantiations;
  std::vector<std::string> targets;  // "all" and the like may give several images
  std::string directory;             // that relative paths start from
  uint64_t flags = 0;                // PK_COMPILE_*
  uint32_t format = 0;               // PK_FORMAT_*
  bool is_embedded = false;          // each source's text is an encoded DeviceCode (embedded.hpp)

  // Embedded code is linked and split, but not finished. The codes of the reply's image are then encoded DeviceCodes.
  // A kernel's `code` and a variable's `offset` say which of them holds it.
  bool splits = false;
};

// A file that the compiler read, or looked for and did not find.
struct Dependency {
  std::string path;  // absolute
  std::string hash;  // of its contents; empty if it did not exist
};

struct Reply {
  uint32_t code = 0;  // a pk_code
  std::string message;
  std::vector<Dependency> dependencies;
  std::vector<Image> images;  // for PK_FORMAT_BUNDLE
  std::string output;         // for the other formats
};

// A 128-bit digest, in hexadecimal.
std::string hash(std::string_view bytes);

// The encoding is MessagePack, with members by name. Its strings may hold any bytes.
std::string encode(const Request& request);
std::string encode(const Reply& reply);
std::string encode(const std::vector<Image>& images);

// These throw std::runtime_error on bytes of another shape. They don't check indices and offsets.
Request decode_request(std::string_view bytes);
Reply decode_reply(std::string_view bytes);
std::vector<Image> decode_images(std::string_view bytes);

}  // namespace pk::format
