#include "analysis/memory/xla_assignment.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

#include "ir/syntax/cursor.h"

namespace hlod {
namespace {

class AssignmentReader {
 public:
  explicit AssignmentReader(const Module& module) : module_(module) { plan_.is_from_xla = true; }

  MemoryPlan read(std::string_view text) {
    for (size_t number = 1; !text.empty(); ++number) {
      const size_t end = std::min(text.find('\n'), text.size());
      try {
        read_line(text.substr(0, end));
      } catch (const Error& error) {
        throw Error("line " + std::to_string(number) + ": " + error.what());
      }
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    if (plan_.allocations.empty()) throw Error("it lists no allocation");
    gather_buffers();
    return std::move(plan_);
  }

 private:
  enum Section : uint8_t { kAllocations, kSequence, kLiveRanges, kOther };
  struct Placed {
    uint32_t allocation = 0;
    int64_t offset = 0, bytes = 0;
  };

  void read_line(std::string_view line) {
    Cursor cursor(line);
    if (cursor.at_end()) return;
    if (cursor.eat("InstructionSequence:")) {
      section_ = kSequence;
    } else if (cursor.eat("BufferLiveRange:")) {
      section_ = kLiveRanges;
    } else if (cursor.eat("Total bytes used") || cursor.eat("Used values") ||
               cursor.eat("Live ranges at")) {
      section_ = kOther;
    } else if (section_ == kAllocations && cursor.eat_word("allocation")) {
      read_allocation(cursor);
    } else if (section_ == kAllocations && cursor.eat("value:") && is_counted_) {
      read_value(cursor);
    } else if (section_ == kSequence) {
      cursor.integer();
      cursor.expect(':');
      plan_.steps.push_back(instruction(cursor));
    } else if (section_ == kLiveRanges) {
      read_live_range(cursor);
    }
  }

  static int64_t number_after(Cursor& cursor, std::string_view label) {
    const size_t at = cursor.text().find(label, cursor.offset());
    if (at == std::string_view::npos) cursor.fail_expected("'" + std::string(label) + "'");
    cursor.seek(at + label.size());
    const int64_t number = cursor.integer();
    if (number < 0 || number > kMostBytes) cursor.fail("this size is out of range");
    return number;
  }

  void read_allocation(Cursor& cursor) {
    const auto says = [&](std::string_view word) {
      return cursor.text().find(word) != std::string_view::npos;
    };
    is_counted_ = !says("thread-local");  // Those are registers or stack.
    if (!is_counted_) return;
    Allocation allocation{.is_parameter = says(", parameter "),
                          .is_output = says("maybe-live-out"),
                          .is_constant = says(", constant"),
                          .is_arena = says("preallocated-temp"),
                          .bytes = number_after(cursor, "size")};
    if (says(", color ")) allocation.memory_space = number_after(cursor, ", color ");
    plan_.allocations.push_back(allocation);
  }

  InstructionId instruction(Cursor& cursor) const {
    const std::string_view name = cursor.name("an instruction's name");
    const std::vector<InstructionId> found = module_.find_all(name);
    if (found.empty()) throw Error("the module has no instruction '" + std::string(name) + "'");
    return found.back();
  }

  Position position(Cursor& cursor) const {
    const InstructionId id = instruction(cursor);
    const ShapeIndex index = cursor.peek_raw() == '{' ? cursor.integer_list() : ShapeIndex{};
    const std::optional<uint32_t> node = module_[id].shape.node_at(index);
    if (!node) throw Error("'" + module_[id].name + "' has no element " + index_text(index));
    return {id, *node};
  }

  void read_value(Cursor& cursor) {
    cursor.expect('<');
    cursor.integer();
    const Position value = position(cursor);
    const int64_t bytes = number_after(cursor, "size=");
    placed_[value] = {static_cast<uint32_t>(plan_.allocations.size() - 1),
                      number_after(cursor, "offset="), bytes};
  }

  void read_live_range(Cursor& cursor) {
    const Position value = position(cursor);
    const auto last_step = static_cast<int64_t>(plan_.steps.size()) - 1;
    const int64_t begin = std::min(number_after(cursor, ":"), last_step);
    const int64_t end = std::min(number_after(cursor, "-"), last_step);
    if (!placed_.contains(value) || begin < 0 || end < begin) return;
    lifetimes_.push_back({static_cast<uint32_t>(begin), static_cast<uint32_t>(end), value});
  }

  // XLA lists values, and those in one place overlap where one hands over to the next.
  void gather_buffers() {
    std::ranges::stable_sort(lifetimes_, {}, &Lifetime::begin);
    std::map<std::tuple<uint32_t, int64_t, int64_t>, PlannedBuffer> buffers;
    for (const Lifetime& lifetime : lifetimes_) {
      const auto [allocation, offset, bytes] = placed_[lifetime.value];
      buffers.try_emplace({allocation, offset, bytes}, PlannedBuffer{allocation, offset, bytes})
          .first->second.add(lifetime);
    }
    for (auto& [place, buffer] : buffers) plan_.buffers.push_back(std::move(buffer));
  }

  const Module& module_;
  MemoryPlan plan_;
  Section section_ = kAllocations;
  bool is_counted_ = false;
  absl::flat_hash_map<Position, Placed> placed_;
  std::vector<Lifetime> lifetimes_;
};

}  // namespace

MemoryPlan read_xla_assignment(const Module& module, std::string_view text) {
  return AssignmentReader(module).read(text);
}

}  // namespace hlod
