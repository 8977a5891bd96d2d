#include "files.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>

#include "library.hpp"

namespace pk::cli {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

// Read as raw bytes, their text, header or compression would pass for data.
constexpr std::string_view other_formats =
    " csv tsv psv tab txt text md log jsonl ndjson json5 geojson yaml yml toml ini xml html htm mtx arff"
    " npz pkl pickle joblib pt pth ckpt safetensors gguf onnx pb tfrecord msgpack cbor bson mat jld jld2 rds rdata"
    " h5 hdf hdf4 hdf5 he5 nc nc4 cdf zarr fits grib grib2 nii dcm nrrd mha vtk vti vtu ply stl obj"
    " parquet arrow feather orc avro sqlite db xls xlsx xlsm ods doc docx pdf"
    " png jpg jpeg gif bmp tif tiff webp avif heic ico svg tga exr hdr dds pbm pgm ppm pnm pfm"
    " wav aiff flac ogg mp3 mp4 avi mkv mov webm"
    " zip gz tgz bz2 xz lzma zst lz4 7z rar tar ";

}  // namespace

FileFormat format_of(const std::string& path) {
  const size_t dot = path.find_last_of("./ ");
  if (dot == std::string::npos || path[dot] != '.') return FileFormat::raw;
  std::string ending = path.substr(dot + 1);
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (other_formats.find(" " + ending + " ") != std::string::npos) {
    fail("{} is named as a .{} file, and that format is not supported; use .npy or .json, or .bin for raw bytes", path,
         ending);
  }
  return ending == "npy" ? FileFormat::npy : ending == "json" ? FileFormat::json : FileFormat::raw;
}

std::string read_file(const std::string& path, uint64_t limit) {
  static std::map<std::string, std::string> pipes;
  if (const auto known = pipes.find(path); known != pipes.end()) return known->second.substr(0, limit);
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string bytes;
  char piece[1 << 16];
  while (file && bytes.size() < limit && !std::feof(file.get()) && !std::ferror(file.get())) {
    bytes.append(piece, std::fread(piece, 1, std::min<uint64_t>(sizeof piece, limit - bytes.size()), file.get()));
  }
  if (!file || std::ferror(file.get())) fail("can't read {}: {}", path, std::strerror(errno));
  if (std::error_code absent; std::filesystem::is_fifo(path, absent)) pipes[path] = bytes;
  return bytes;
}

}  // namespace pk::cli
