#include "ir/core/source_location.h"

#include <charconv>

namespace hlod {
namespace {

int64_t number_in_metadata(const Instruction& instruction, std::string_view field) {
  const std::string text = field_of(instruction.attributes, Attr::kMetadata, field).value_or("");
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

template <typename Row>
const Row* row(const std::vector<Row>& table, int64_t id) {
  return id >= 1 && id <= std::ssize(table) ? &table[id - 1] : nullptr;
}

}  // namespace

std::vector<SourceFrame> source_stack(const Module& module, InstructionId id) {
  const StackFrameTables& tables = module.stack_frames();
  // XLA prints each parent one too high, so that the first frame seems to be its own.
  const int64_t shift = !tables.frames.empty() && tables.frames[0].parent_frame_id == 1 ? 1 : 0;
  std::vector<SourceFrame> stack;
  int64_t frame_id = number_in_metadata(module[id], "stack_frame_id");
  while (const auto* frame = row(tables.frames, frame_id)) {
    if (const auto* location = row(tables.locations, frame->file_location_id)) {
      const std::string* file = row(tables.file_names, location->file_name_id);
      const std::string* function = row(tables.function_names, location->function_name_id);
      stack.push_back(
          {file ? *file : "", function ? *function : "", location->line, location->column});
    }
    if (frame->parent_frame_id < shift || frame->parent_frame_id - shift >= frame_id) break;
    frame_id = frame->parent_frame_id - shift;
  }
  if (const auto file = field_of(module[id].attributes, Attr::kMetadata, "source_file");
      file && stack.empty()) {
    stack.push_back({*file, "", number_in_metadata(module[id], "source_line"),
                     number_in_metadata(module[id], "source_column")});
  }
  return stack;
}

std::string op_name(const Instruction& instruction) {
  return field_of(instruction.attributes, Attr::kMetadata, "op_name").value_or("");
}

}  // namespace hlod
