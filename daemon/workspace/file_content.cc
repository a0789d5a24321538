#include "daemon/workspace/file_content.h"

#include <utility>

#include "ir/proto/container.h"
#include "ir/syntax/log_text.h"
#include "support/error.h"
#include "support/io/compression.h"

namespace hlod {

FileContent unpack_file(std::string bytes, std::optional<ModuleFormat> format) {
  FileContent content{.bytes = std::move(bytes)};
  if (is_compressed(content.bytes)) {
    content.is_whole_file = false;
    try {
      content.bytes = decompress(content.bytes);
    } catch (const Error& error) {
      return {.is_whole_file = false, .failure = error.what()};
    }
  }
  content.format =
      format.value_or(looks_like_proto(content.bytes) ? ModuleFormat::kProto : ModuleFormat::kText);
  if (content.format == ModuleFormat::kText && is_log(content.bytes)) {
    content.bytes = modules_in_log(content.bytes);
    content.is_whole_file = false;
  }
  return content;
}

bool is_plain_text(std::string_view bytes) {
  return !is_compressed(bytes) && !looks_like_proto(bytes) && !is_log(bytes);
}

}  // namespace hlod
