// From a file's bytes, however they were saved, to HLO text or a protobuf.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hlod {

enum class ModuleFormat : uint8_t { kText, kProto };

struct FileContent {
  std::string bytes;
  ModuleFormat format = ModuleFormat::kText;
  bool is_whole_file = true;  // Not so if it was decompressed, or taken from a log.
  std::string failure;        // Why there are no bytes.
};

// The bytes themselves say which format they have, unless it is given.
FileContent unpack_file(std::string bytes, std::optional<ModuleFormat> format = {});
// Whether that would give them back as they are, as text.
bool is_plain_text(std::string_view bytes);

}  // namespace hlod
