#include "daemon/workspace/unified_diff.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <span>

#include "daemon/workspace/hlo_file.h"
#include "support/unicode.h"

namespace hlod {
namespace {

constexpr size_t kContext = 3;

// Each with its line end.
std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.emplace_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return lines;
}

// Lines `first` up to `end` give way to `added`.
struct Block {
  size_t first = 0, end = 0;
  std::vector<std::string> added;
};

class Differ {
 public:
  explicit Differ(const HloFile& file)
      : file_(file),
        line_count_(file.line_count() - (file.line(file.line_count() - 1).empty() ? 1 : 0)) {}

  std::vector<Block> blocks(std::span<const TextEdit> edits) const {
    std::vector<Block> all;
    while (!edits.empty()) {
      Block block = take_block(edits);
      if (block.first == block.end && block.added.empty()) continue;
      if (all.empty() || all.back().end != block.first) {
        all.push_back(std::move(block));
        continue;
      }
      all.back().end = block.end;
      std::ranges::move(block.added, std::back_inserter(all.back().added));
    }
    return all;
  }

  // `growth` is how many lines the hunks before this one have added.
  std::string hunk(std::span<const Block> blocks, int64_t& growth) const {
    const size_t first = blocks.front().first - std::min(kContext, blocks.front().first);
    const size_t end = std::min(blocks.back().end + kContext, line_count_);
    const int64_t new_first = static_cast<int64_t>(first) + growth;
    auto new_size = static_cast<int64_t>(end - first);
    std::string body;
    size_t line = first;
    for (const Block& block : blocks) {
      append(body, ' ', lines(line, block.first));
      append(body, '-', lines(block.first, block.end));
      append(body, '+', block.added);
      line = block.end;
      const int64_t grown = std::ssize(block.added) - static_cast<int64_t>(block.end - block.first);
      new_size += grown;
      growth += grown;
    }
    append(body, ' ', lines(line, end));
    return absl::StrCat("@@ -", first + 1, ",", end - first, " +", new_first + 1, ",", new_size,
                        " @@\n", body);
  }

 private:
  size_t line_of(size_t offset) const { return file_.position_of(offset).line; }
  size_t start_of(size_t line) const {
    return line < file_.line_count() ? file_.line_start(line) : file_.size();
  }
  std::vector<std::string> lines(size_t first, size_t end) const {
    return lines_of(file_.text({start_of(first), start_of(end)}));
  }

  // The first edit and those that share a line with it, less the lines that stay as they are.
  Block take_block(std::span<const TextEdit>& edits) const {
    Block block{.first = line_of(edits.front().span.begin)};
    std::string text;
    size_t offset = start_of(block.first);
    const auto at_line_start = [&] {
      return offset == start_of(line_of(offset)) && (text.empty() || text.back() == '\n');
    };
    do {
      absl::StrAppend(&text, file_.text({offset, edits.front().span.begin}), edits.front().text);
      offset = edits.front().span.end;
      block.end = std::min(line_of(offset) + (at_line_start() ? 0 : 1), line_count_);
      edits = edits.subspan(1);
    } while (!edits.empty() && line_of(edits.front().span.begin) < block.end);
    block.added = lines_of(text + file_.text({offset, start_of(block.end)}));
    trim(block);
    return block;
  }

  void trim(Block& block) const {
    std::vector<std::string> old = lines(block.first, block.end);
    for (; !old.empty() && !block.added.empty() && old.back() == block.added.back(); --block.end) {
      old.pop_back();
      block.added.pop_back();
    }
    const auto same_end = std::ranges::mismatch(old, block.added).in2;
    block.first += same_end - block.added.begin();
    block.added.erase(block.added.begin(), same_end);
  }

  static void append(std::string& out, char sign, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      out += sign;
      absl::StrAppend(&out, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
  }

  const HloFile& file_;
  const size_t line_count_;  // Without the empty one after the last line end.
};

// `git apply` drops the first folder and `patch -p0` does not, so that folder is ".". Both end a
// name at a tab, and read a quoted one as in C.
std::string header_name(std::string_view name) {
  const bool is_anchored = name.starts_with('/') || name.starts_with("./");
  std::string path = (is_anchored ? "" : "./") + std::string(name);
  if (printable(path) != path || path.find_first_of("\t\n\"\\") != std::string::npos ||
      path.ends_with(' ')) {
    return "\"" + absl::StrReplaceAll(absl::CEscape(path), {{"\\'", "'"}, {"\\\\", "\\\\"}}) + "\"";
  }
  return path.find(' ') == std::string::npos ? path : path + '\t';
}

}  // namespace

std::string unified_diff(const HloFile& file, std::string_view name,
                         const std::vector<TextEdit>& edits) {
  const Differ differ(file);
  const std::vector<Block> blocks = differ.blocks(edits);
  if (blocks.empty()) return "";
  std::string out = absl::StrCat("--- ", header_name(name), "\n+++ ", header_name(name), "\n");
  int64_t growth = 0;
  for (size_t first = 0, end = 1; first < blocks.size(); first = end++) {
    while (end < blocks.size() && blocks[end].first - blocks[end - 1].end <= 2 * kContext) ++end;
    out += differ.hunk(std::span(blocks).subspan(first, end - first), growth);
  }
  return out;
}

std::string colour_diff(std::string_view diff) {
  constexpr std::string_view kSigns = "-+@";
  constexpr std::array kColours = {"\033[31m", "\033[32m", "\033[36m"};
  std::string out;
  for (std::string& line : lines_of(diff)) {
    if (const size_t kind = kSigns.find(line[0]); kind != std::string_view::npos) {
      line.insert(line.size() - 1, "\033[0m").insert(0, kColours[kind]);
    }
    out += line;
  }
  return out;
}

}  // namespace hlod
