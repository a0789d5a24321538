#include "daemon/workspace/text_diff.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstring>
#include <string>

namespace hlod {
namespace {

constexpr size_t kBlock = 1024;
// A shorter line, such as `}`, says little about where in the text it stands.
constexpr size_t kShortestAnchorLine = 16;

size_t common_prefix(std::string_view a, std::string_view b) {
  const size_t most = std::min(a.size(), b.size());
  size_t size = 0;
  while (size + kBlock <= most && std::memcmp(&a[size], &b[size], kBlock) == 0) size += kBlock;
  while (size < most && a[size] == b[size]) ++size;
  return size;
}

size_t common_suffix(std::string_view a, std::string_view b) {
  const size_t most = std::min(a.size(), b.size());
  size_t size = 0;
  while (size < most && a[a.size() - size - 1] == b[b.size() - size - 1]) ++size;
  return size;
}

// Reads a text line by line, and remembers where each line was.
struct LineReader {
  std::string_view text;
  size_t next = 0;
  absl::flat_hash_map<std::string_view, size_t> starts;

  bool done() const { return next == text.size(); }

  // Reads a line. If `other` has read the same, returns where it stands here and there.
  std::optional<std::pair<size_t, size_t>> advance(const LineReader& other) {
    const size_t start = next;
    next = std::min(text.find('\n', start), text.size() - 1) + 1;
    const std::string_view line = text.substr(start, next - start);
    if (line.size() < kShortestAnchorLine) return std::nullopt;
    if (const auto match = other.starts.find(line); match != other.starts.end()) {
      return std::pair(start, match->second);
    }
    starts.try_emplace(line, start);
    return std::nullopt;
  }
};

// How much of each text precedes the nearest line that they share.
std::pair<size_t, size_t> distance_to_shared_line(std::string_view before, std::string_view after) {
  LineReader a{before}, b{after};
  while (!a.done() || !b.done()) {
    if (!b.done() && (a.done() || b.next < a.next)) {
      if (const auto match = b.advance(a)) return {match->second, match->first};
    } else if (const auto match = a.advance(b)) {
      return *match;
    }
  }
  return {before.size(), after.size()};
}

}  // namespace

std::vector<TextEdit> text_diff(std::string_view before, std::string_view after) {
  std::vector<TextEdit> edits;
  for (size_t offset = 0;;) {
    const size_t same = common_prefix(before.substr(offset), after);
    offset += same;
    after.remove_prefix(same);
    if (offset == before.size() && after.empty()) return edits;
    const auto [removed, added] = distance_to_shared_line(before.substr(offset), after);
    const size_t kept = common_suffix(before.substr(offset, removed), after.substr(0, added));
    edits.push_back(
        {{offset, offset + removed - kept}, std::string(after.substr(0, added - kept))});
    offset += removed;
    after.remove_prefix(added);
  }
}

}  // namespace hlod
