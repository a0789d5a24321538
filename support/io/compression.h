// Compressed files, through libarchive.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hlod {

// By its first bytes: gzip, xz or zstd.
bool is_compressed(std::string_view bytes);
// Without an ending that says that it is.
std::string_view uncompressed_name(std::string_view name);

// Throws Error if the data is cut off or damaged, or unpacks to more than limits::kFileBytes.
std::string decompress(std::string_view bytes);
// At most `count` bytes from the start of a file, decompressed if need be. Throws Error.
std::string read_start(const std::string& path, size_t count);

}  // namespace hlod
