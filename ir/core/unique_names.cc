#include "ir/core/unique_names.h"

#include <absl/container/flat_hash_map.h>

#include <charconv>
#include <optional>

#include "support/text_hash.h"

namespace hlod {
namespace {

// `stem.number`. A name without a number takes the place of number zero.
struct SplitName {
  std::string_view stem;
  std::optional<int64_t> number;
  bool is_usual = true;  // Not so `a.01`, which becomes `a.1`.
};

SplitName split(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return {name};
  const std::string_view digits = name.substr(dot + 1);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size()) return {name};
  const bool is_usual = digits == "0" || digits[number < 0 ? 1 : 0] != '0';
  return {name.substr(0, dot), number, is_usual && (number != 0 || digits == "0")};
}

// XLA reserves the names of types, and those that start with two underscores.
bool has_reserved_prefix(std::string_view name) {
  return name.starts_with("__") && !name.starts_with("__xla_");
}

bool is_name_of_type(std::string_view name) {
  return name.rfind('.') == std::string_view::npos && element_type_named(name);
}

// Whether an instruction keeps this name in a module where all names differ and all others are
// kept. `a` and `a.0` count as the same.
bool is_kept(const Module& module, std::string_view name) {
  if (has_reserved_prefix(name)) return false;
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return !is_name_of_type(name);
  if (dot + 1 == name.size() || (name[dot + 1] != '0' && name[dot + 1] != '-')) return true;
  const SplitName parts = split(name);
  return parts.is_usual && (parts.number != 0 || module.find_all(parts.stem).empty());
}

// Hands out names: the one asked for, or else its stem with the lowest free number.
class Namespace {
 public:
  explicit Namespace(std::deque<std::string>& storage) : storage_(storage) {}

  std::string_view keep(std::string name) { return storage_.emplace_back(std::move(name)); }

  std::string_view claim(std::string_view wanted) {
    const std::string_view name = legal(wanted);
    const SplitName parts = split(name);
    Stem& stem = stems_.try_emplace(parts.stem, Stem{stems_.size()}).first->second;
    if (try_claim(stem, parts.number.value_or(0))) {
      return parts.is_usual ? name : numbered(parts.stem, *parts.number);
    }
    while (!try_claim(stem, stem.next)) ++stem.next;
    return stem.next == 0 && !parts.number ? parts.stem : numbered(parts.stem, stem.next);
  }

 private:
  struct Stem {
    size_t id = 0;
    int64_t next = 0;  // No lower number is free.
  };

  std::string_view legal(std::string_view name) {
    if (name.empty()) return "name";
    if (has_reserved_prefix(name)) return keep(std::string("a").append(name.substr(1)));
    return is_name_of_type(name) ? keep(std::string(name) + "_") : name;
  }

  std::string_view numbered(std::string_view stem, int64_t number) {
    return keep(std::string(stem).append(".").append(std::to_string(number)));
  }

  bool try_claim(const Stem& stem, int64_t number) {
    uint64_t& word = taken_[{stem.id, number >> 6}];
    const uint64_t bit = uint64_t{1} << (number & 63);
    return (std::exchange(word, word | bit) & bit) == 0;
  }

  std::deque<std::string>& storage_;
  TextMap<std::string_view, Stem> stems_;
  // A bit for each number, 64 to an entry: dumps number densely, so this stays in the cache.
  absl::flat_hash_map<std::pair<size_t, int64_t>, uint64_t> taken_;
};

// For the operation that an `op-start` wraps, for `%t#0`, and for a nested operand.
std::string default_name(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  if (instruction.opcode == Opcode::kGetTupleElement && !module.is_root(id)) {
    const InstructionId tuple = instruction.operands[0];
    const std::string_view name = module[tuple].name;
    return (name.empty() ? default_name(module, tuple) : std::string(name))
        .append("_")
        .append(instruction.attributes.text(Attr::kIndex));
  }
  const std::string opcode(instruction.opcode == Opcode::kOpaque
                               ? instruction.attributes.text(Attr::kOpaqueOpcode)
                               : name_of(instruction.opcode));
  return module.is_root(id) ? opcode : opcode + ".anon";
}

}  // namespace

std::vector<ComputationId> computations_in_parse_order(const Module& module) {
  bool has_implicit = false;
  for (const ComputationId id : module.computations()) has_implicit |= module[id].is_implicit;

  std::vector<ComputationId> order;
  IdSet<ComputationId> seen;
  const auto add_with_implicit_callees = [&](ComputationId outer) {
    if (!seen.insert(outer)) return;
    // Each with the next instruction to look at.
    std::vector<std::pair<ComputationId, InstructionId>> stack = {{outer, module.first(outer)}};
    while (!stack.empty()) {
      auto& [computation, next] = stack.back();
      if (!next || !has_implicit) {
        order.push_back(computation);
        stack.pop_back();
        continue;
      }
      const auto& callees = module[std::exchange(next, module.next(next))].callees;
      for (size_t i = callees.size(); i-- > 0;) {
        if (module[callees[i]].is_implicit && seen.insert(callees[i])) {
          stack.emplace_back(callees[i], module.first(callees[i]));
        }
      }
    }
  };
  for (const ComputationId id : module.computations()) {
    if (!module[id].is_implicit || module.callers(id).empty()) add_with_implicit_callees(id);
  }
  return order;
}

UniqueNames::UniqueNames(const Module& module) {
  const std::vector<ComputationId> computations = computations_in_parse_order(module);
  Namespace computation_names(made_up_);
  for (const ComputationId id : computations) {
    computations_[id] = computation_names.claim(module[id].name);
  }
  instructions_[InstructionId{module.instruction_capacity()}] = {};  // Sizes the table at once.

  // The names of a dump are unique already, and seeing that takes no table.
  if (!module.may_repeat_names()) {
    const uint32_t end = module.instruction_capacity();
    for (InstructionId id{0}; id.index < end; ++id.index) {
      if (module.contains(id)) instructions_[id] = module[id].name;
    }
    constexpr uint32_t kLookAhead = 16;
    InstructionId id{0};
    for (; id.index < end; ++id.index) {
      __builtin_prefetch(instructions_.get({id.index + kLookAhead}).data());
      const std::string_view name = instructions_.get(id);
      if (name.empty() ? module.contains(id) : !is_kept(module, name)) break;
    }
    if (id.index == end) return;
  }

  Namespace instruction_names(made_up_);
  for (const ComputationId computation : computations) {
    for (const InstructionId id : module.instructions(computation)) {
      std::string_view name = module[id].name;
      if (name.empty()) name = instruction_names.keep(default_name(module, id));
      instructions_[id] = instruction_names.claim(name);
    }
  }
}

}  // namespace hlod
