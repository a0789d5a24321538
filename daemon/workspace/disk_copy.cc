#include "daemon/workspace/disk_copy.h"

#include <algorithm>

#include "daemon/system/files.h"
#include "daemon/workspace/text_diff.h"

namespace hlod {
namespace {

// Comparing through a block that stays in the processor's cache is several times quicker than
// reading the whole file into fresh memory.
constexpr size_t kBlock = size_t{1} << 16;

}  // namespace

std::vector<TextEdit> DiskCopy::refresh(int descriptor, std::string_view name) {
  const size_t size = file_size(descriptor, name), shorter = std::min(size, text_.size());
  std::string block(kBlock, '\0');
  const auto matches = [&](size_t on_disk, size_t here) {
    read_at(descriptor, on_disk, block, name);
    return text_.compare(here, kBlock, block) == 0;
  };
  size_t head = 0, tail = 0;
  while (head + kBlock <= shorter && matches(head, head)) head += kBlock;
  while (head + tail + kBlock <= shorter &&
         matches(size - tail - kBlock, text_.size() - tail - kBlock)) {
    tail += kBlock;
  }

  std::string middle(size - head - tail, '\0');
  read_at(descriptor, head, middle, name);
  const size_t old_middle = text_.size() - head - tail;
  std::vector<TextEdit> edits = text_diff(std::string_view(text_).substr(head, old_middle), middle);
  for (TextEdit& edit : edits) edit.span = {edit.span.begin + head, edit.span.end + head};
  text_.replace(head, old_middle, middle);
  return edits;
}

}  // namespace hlod
