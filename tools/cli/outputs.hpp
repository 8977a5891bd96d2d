// What a command writes. Each failure is an exception that names the file and the cause.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pk::cli {

struct OutputFile {
  std::string path;
  std::string bytes;
};

// Writes the files and prints `text`. No regular file changes until all of that has succeeded. A symbolic link stays,
// and so do a file's permissions. Pipes, devices and open descriptors such as /dev/stdout are written in place.
void write_outputs(const std::vector<OutputFile>& files, std::string_view text = {});

// Also fails if anything that was printed before got lost.
void print(std::string_view text);

void refuse_to_overwrite(const std::string& source, const std::string& output);

}  // namespace pk::cli
