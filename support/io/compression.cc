#include "support/io/compression.h"

#include <absl/strings/str_cat.h>
#include <archive.h>

#include <memory>

#include "support/error.h"
#include "support/limits.h"

namespace hlod {
namespace {

constexpr size_t kUnpackedBlockBytes = size_t{1} << 16;

class Unpacker {
 public:
  // `open` gives libarchive its input.
  template <typename Open>
  explicit Unpacker(Open open) {
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    archive_entry* entry = nullptr;
    check(open(archive_.get()));
    at_end_ = check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF;
  }

  // Empty at the end. Valid until the next call.
  std::string_view next() {
    const void* data = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    at_end_ = at_end_ ||
              check(archive_read_data_block(archive_.get(), &data, &size, &offset)) == ARCHIVE_EOF;
    return at_end_ ? std::string_view() : std::string_view(static_cast<const char*>(data), size);
  }

 private:
  int check(int status) const {
    if (status >= ARCHIVE_OK) return status;
    const char* reason = archive_error_string(archive_.get());
    throw Error(absl::StrCat("this compressed file is cut off or damaged",
                             reason != nullptr ? absl::StrCat(" (", reason, ")") : ""));
  }

  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
  bool at_end_ = false;
};

// Returns the size of all the data, of which `out` gets the first blocks that fit in `room`.
size_t unpack_into(std::string& out, size_t room, std::string_view bytes) {
  Unpacker unpacker([&](archive* reader) {
    return archive_read_open_memory(reader, bytes.data(), bytes.size());
  });
  size_t size = 0;
  for (std::string_view block = unpacker.next(); !block.empty(); block = unpacker.next()) {
    size += block.size();
    if (size <= room) out += block;
    if (size <= limits::kFileBytes) continue;
    throw Error(
        absl::StrCat("unpacked, this file is over the limit of ", limits::kFileBytes, " bytes"));
  }
  return size;
}

}  // namespace

bool is_compressed(std::string_view bytes) {
  return bytes.starts_with("\x1F\x8B") || bytes.starts_with("\xFD\x37zXZ") ||
         bytes.starts_with("\x28\xB5\x2F\xFD");
}

std::string_view uncompressed_name(std::string_view name) {
  for (const std::string_view ending : {".gz", ".xz", ".zst"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return name;
}

std::string decompress(std::string_view bytes) {
  // Past this, the size is found first, so that a file over the limit takes little memory.
  constexpr size_t kTrustedBytes = size_t{1} << 28;
  std::string out;
  if (const size_t size = unpack_into(out, kTrustedBytes, bytes); size > out.size()) {
    out = std::string();
    out.reserve(size);
    unpack_into(out, size, bytes);
  }
  return out;
}

std::string read_start(const std::string& path, size_t count) {
  Unpacker unpacker([&](archive* reader) {
    return archive_read_open_filename(reader, path.c_str(), kUnpackedBlockBytes);
  });
  std::string start;
  while (start.size() < count) {
    const std::string_view block = unpacker.next();
    if (block.empty()) break;
    start += block.substr(0, count - start.size());
  }
  return start;
}

}  // namespace hlod
