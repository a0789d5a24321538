#include "daemon/workspace/disk_copy.h"

#include <algorithm>

#include "daemon/workspace/text_diff.h"
#include "support/io/files.h"
#include "support/threads.h"

namespace hlod {
namespace {

// Comparing through a block that stays in the processor's cache is several times quicker than
// reading the whole file into fresh memory.
constexpr size_t kReadBytes = size_t{1} << 16;
constexpr WorkEstimate kComparingAByte(0.3);

}  // namespace

std::vector<TextEdit> DiskCopy::refresh(int descriptor, std::string_view name) {
  const size_t size = file_size(descriptor, name), shorter = std::min(size, text_.size());
  const auto common_bytes = [&](bool from_end) {
    std::string block(kReadBytes, '\0');
    size_t same = 0;
    for (; same + kReadBytes <= shorter; same += kReadBytes) {
      read_at(descriptor, from_end ? size - same - kReadBytes : same, block, name);
      if (text_.compare(from_end ? text_.size() - same - kReadBytes : same, kReadBytes, block) != 0)
        break;
    }
    return same;
  };
  // This is most of what a warm check costs, so the two ends are compared at once.
  size_t tail = 0;
  Task from_end(shorter * kComparingAByte, [&] { tail = common_bytes(true); });
  const size_t head = common_bytes(false);
  from_end.wait();
  tail = std::min(tail, shorter - head);

  std::string middle(size - head - tail, '\0');
  read_at(descriptor, head, middle, name);
  const size_t old_middle = text_.size() - head - tail;
  std::vector<TextEdit> edits = text_diff(std::string_view(text_).substr(head, old_middle), middle);
  for (TextEdit& edit : edits) edit.span = {edit.span.begin + head, edit.span.end + head};
  text_.replace(head, old_middle, middle);
  return edits;
}

}  // namespace hlod
