#include "ir/syntax/frame_numbers.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "ir/core/quoting.h"
#include "ir/core/unique_names.h"
#include "support/reversed.h"

namespace hlod {
namespace {

constexpr std::string_view kFrameKey = "stack_frame_id=";

// Where a `metadata` has its frame. The range is empty if it has none.
struct FrameField {
  size_t begin = 0, end = 0;
  int64_t id = 0;
};

FrameField find_frame_field(std::string_view metadata) {
  for (size_t at = 0; at < metadata.size();) {
    const size_t string = std::min(metadata.find('"', at), metadata.size());
    const size_t begin = metadata.substr(0, string).find(kFrameKey, at);
    if (begin != std::string_view::npos) {
      FrameField field{begin};
      const char* digits = metadata.data() + begin + kFrameKey.size();
      field.end = std::from_chars(digits, metadata.data() + string, field.id).ptr - metadata.data();
      return field;
    }
    if (string == metadata.size()) break;
    at = string + std::min(quoted_length(metadata.substr(string)), metadata.size());
  }
  return {};
}

template <typename Row>
bool has_row(const std::vector<Row>& table, int64_t id) {
  return id >= 1 && id <= std::ssize(table);
}

// Copies frames into new tables.
class FrameCopier {
 public:
  FrameCopier(const StackFrameTables& from, StackFrameTables& to, std::vector<int64_t>& new_ids)
      : from_(from), to_(to), new_ids_(new_ids), is_seen_(new_ids.size()) {}

  void copy_with_callers(int64_t id) {
    // The text has each parent one too high, unless an older XLA wrote it.
    const int64_t shift = from_.frames[0].parent_frame_id == 0 ? 0 : 1;
    std::vector<int64_t> path;
    for (; has_row(from_.frames, id) && !is_seen_[id];
         id = std::max<int64_t>(from_.frames[id - 1].parent_frame_id, -1) - shift) {
      is_seen_[id] = true;
      path.push_back(id);
    }
    // A chain that runs in a circle or out of the table is dropped.
    int64_t parent = has_row(from_.frames, id) ? new_ids_[id] : 0;
    if (id != 0 && parent == 0) return;
    for (const int64_t frame : reversed(path)) {
      const int64_t location = copy_location(from_.frames[frame - 1].file_location_id);
      if (location == 0) return;
      parent = new_ids_[frame] =
          intern(frames_, {location, parent}, to_.frames, {location, parent + 1});
    }
  }

 private:
  template <typename Key, typename Row>
  static int64_t intern(absl::flat_hash_map<Key, int64_t>& ids, const Key& key,
                        std::vector<Row>& table, const Row& row) {
    const auto [entry, is_new] = ids.try_emplace(key, std::ssize(table) + 1);
    if (is_new) table.push_back(row);
    return entry->second;
  }

  int64_t copy_location(int64_t id) {
    if (!has_row(from_.locations, id)) return 0;
    StackFrameTables::Location at = from_.locations[id - 1];
    if (!has_row(from_.file_names, at.file_name_id) ||
        !has_row(from_.function_names, at.function_name_id)) {
      return 0;
    }
    const std::string& file = from_.file_names[at.file_name_id - 1];
    const std::string& function = from_.function_names[at.function_name_id - 1];
    at.file_name_id = intern(files_, file, to_.file_names, file);
    at.function_name_id = intern(functions_, function, to_.function_names, function);
    return intern(
        locations_,
        {at.file_name_id, at.function_name_id, at.line, at.end_line, at.column, at.end_column},
        to_.locations, at);
  }

  const StackFrameTables& from_;
  StackFrameTables& to_;
  std::vector<int64_t>& new_ids_;
  std::vector<bool> is_seen_;
  absl::flat_hash_map<std::string, int64_t> files_, functions_;
  absl::flat_hash_map<std::array<int64_t, 6>, int64_t> locations_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, int64_t> frames_;
};

}  // namespace

FrameNumbers::FrameNumbers(const Module& module)
    : new_ids_(module.stack_frames().frames.size() + 1) {
  if (module.stack_frames().frames.empty()) return;
  FrameCopier copier(module.stack_frames(), tables_, new_ids_);
  // Most instructions share their list of attributes with many others.
  absl::flat_hash_set<const Attribute*> seen;
  for (const ComputationId computation : computations_in_parse_order(module)) {
    for (const InstructionId id : module.instructions(computation)) {
      if (!seen.insert(module[id].attributes.begin()).second) continue;
      const int64_t frame = find_frame_field(module[id].attributes.text(Attr::kMetadata)).id;
      if (frame != 0) copier.copy_with_callers(frame);
    }
  }
}

bool FrameNumbers::append_metadata(std::string& out, std::string_view metadata) const {
  auto [begin, end, id] = find_frame_field(metadata);
  const int64_t new_id = id > 0 && id < std::ssize(new_ids_) ? new_ids_[id] : 0;
  if (new_id == id) {
    out += metadata;
    return id != 0;
  }
  if (new_id == 0 && metadata[begin - 1] == ' ') {
    --begin;
  } else if (new_id == 0 && metadata[end] == ' ') {
    ++end;
  }
  out += metadata.substr(0, begin);
  if (new_id != 0) absl::StrAppend(&out.append(kFrameKey), new_id);
  out += metadata.substr(end);
  return new_id != 0;
}

}  // namespace hlod
