// Reads the text in which XLA dumps a buffer assignment.
#include <string>
#include <utility>

#include "analysis/memory/xla_assignment.h"
#include "ir/syntax/cursor.h"
#include "support/error.h"

namespace hlod {
namespace {

class AssignmentParser {
 public:
  // Returns what follows the last line break.
  std::string_view read_lines(std::string_view text) {
    for (size_t number = 1, end = 0; (end = text.find('\n')) != std::string_view::npos; ++number) {
      try {
        read_line(Cursor(text.substr(0, end)));
      } catch (const Error& error) {
        throw Error("line " + std::to_string(number) + ": " + error.what());
      }
      text.remove_prefix(end + 1);
    }
    return text;
  }

  // An editor may have dropped the last line break, but a whole line of a value ends in a shape.
  void read_last_line(std::string_view line) {
    const bool is_whole = line.ends_with('}') || line.ends_with(']') || line.ends_with(')');
    if (section_ == kAllocations && !Cursor(line).at_end() && !is_whole) {
      throw Error("it is cut off");
    }
    if (section_ == kAllocations) read_line(Cursor(line));
  }

  BufferAssignment take() { return std::move(assignment_); }

 private:
  enum Section : uint8_t { kAllocations, kOtherColors, kSequence, kLiveRanges, kIgnored };

  void read_line(Cursor cursor) {
    if (cursor.at_end()) return;
    if (cursor.eat("InstructionSequence:")) {
      section_ = kSequence;
    } else if (cursor.eat("BufferLiveRange:")) {
      section_ = kLiveRanges;
    } else if (section_ == kSequence) {
      cursor.integer();
      cursor.expect(':');
      assignment_.sequence.emplace_back(cursor.name("an instruction's name"));
    } else if (section_ == kLiveRanges) {
      read_live_range(cursor);
    } else if (section_ == kIgnored || cursor.eat("Total bytes used") ||
               cursor.eat("Used values") || cursor.eat("HloLiveRange")) {
      section_ = kIgnored;
    } else if (cursor.eat_word("allocation")) {
      section_ = kAllocations;
      read_allocation(cursor);
    } else if (cursor.eat("reused by buffers")) {
      section_ = kOtherColors;  // It repeats values that are listed with their offsets.
    } else if (section_ == kAllocations && cursor.eat("value:")) {
      read_value(cursor);
    }
  }

  static int64_t number_after(Cursor& cursor, std::string_view label) {
    const size_t at = cursor.text().find(label, cursor.offset());
    if (at == std::string_view::npos) cursor.fail_expected("'" + std::string(label) + "'");
    cursor.seek(at + label.size());
    return cursor.integer();
  }

  static ShapeIndex index(Cursor& cursor) {
    return cursor.peek_raw() == '{' ? cursor.integer_list() : ShapeIndex{};
  }

  void read_allocation(Cursor& cursor) {
    const auto says = [&](std::string_view word) {
      return cursor.text().find(word) != std::string_view::npos;
    };
    BufferAssignment::Allocation& allocation = assignment_.allocations.emplace_back();
    allocation.number = cursor.integer();
    allocation.bytes = number_after(cursor, "size");
    if (says(", color ")) allocation.memory_space = number_after(cursor, ", color ");
    allocation.is_parameter = says(", parameter ");
    allocation.is_output = says("maybe-live-out");
    allocation.is_constant = says(", constant");
    allocation.is_thread_local = says("thread-local");
    allocation.is_temporary = says("preallocated-temp");
  }

  void read_value(Cursor& cursor) {
    if (assignment_.allocations.empty()) cursor.fail("this value is in no allocation");
    BufferAssignment::Value& value = assignment_.allocations.back().values.emplace_back();
    cursor.expect('<');
    cursor.integer();
    value.instruction = cursor.name("an instruction's name");
    value.index = index(cursor);
    value.bytes = number_after(cursor, "size=");
    value.offset = number_after(cursor, "offset=");
  }

  // `name{0}:3-7`. They end at the first line of another form: a peak, or a sentence in its place.
  void read_live_range(Cursor& cursor) {
    const std::string_view name = cursor.word();
    if (cursor.peek_raw() != '{') {
      section_ = kIgnored;
      return;
    }
    assignment_.live_ranges.push_back(
        {std::string(name), index(cursor), number_after(cursor, ":"), number_after(cursor, "-")});
  }

  BufferAssignment assignment_;
  Section section_ = kAllocations;
};

}  // namespace

BufferAssignment parse_xla_assignment(std::string_view text, std::string_view live_ranges) {
  AssignmentParser parser;
  parser.read_last_line(parser.read_lines(text));
  BufferAssignment assignment = parser.take();
  if (assignment.allocations.empty()) throw Error("it lists no allocation");
  if (live_ranges.empty()) return assignment;
  AssignmentParser second;
  try {
    second.read_lines(live_ranges);
  } catch (const Error& error) {
    throw Error(std::string("its live ranges, ") + error.what());
  }
  BufferAssignment ranges = second.take();
  assignment.sequence = std::move(ranges.sequence);
  assignment.live_ranges = std::move(ranges.live_ranges);
  return assignment;
}

}  // namespace hlod
