// Value numbering across two versions of a module: equal terms compute the same, at any size.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/core/module.h"
#include "support/id.h"

namespace hlod::eval {

using TermId = Id<struct TermTag>;
// A value, with a term for each node of its shape. A tuple's own node has none.
using Leaves = absl::InlinedVector<TermId, 1>;

// One array or token, or the whole result of an operation that gives a tuple. Tuples, copies and
// calls leave no terms. Operands are always earlier terms.
struct Term {
  enum Kind : uint8_t {
    kVariable,   // A parameter of the entry or of a reducer, or a part of a loop's state.
    kOperation,  // `source`, on `operands`.
    kElement,    // Node `node` of its operand.
    kConversion  // Between float types, where mixed precision implies one.
  };

  const Instruction& instruction() const { return (*module)[source]; }
  bool is(Opcode opcode) const { return kind == kOperation && instruction().opcode == opcode; }
  std::string name() const;
  std::string place() const;  // "%x{1} in %main"

  Kind kind = kOperation;
  Shape shape;
  // The first instruction that had this value, and where in its shape.
  const Module* module = nullptr;
  InstructionId source;
  uint32_t node = 0;
  std::vector<TermId> operands;  // The leaves of all the instruction's operands.
  uint32_t label = 0;            // Equal for terms that do the same to their operands.
  bool is_effect = false;
  bool is_opaque = false;  // Its value can only be a free input: an effect, or unknown code.

  // These are set by the graph.
  uint32_t input_label = 0;  // Equal for terms that get the same kind of values as free inputs.
  bool is_constant = false;  // It depends on no variable and on nothing opaque.
  bool is_in_old = false, is_in_new = false;
};

class TermGraph {
 public:
  const Term& operator[](TermId id) const { return terms_[id.index]; }

  // Terms are of the old version until this is called.
  void begin_new_version() { is_new_version_ = true; }
  // Notes that the version being read has this term.
  TermId use(TermId id);

  uint32_t label(std::string text);
  // The term that has this label and `identity`, which is added if there is none.
  TermId intern(Term term, std::span<const TermId> identity);
  TermId find(uint32_t label, std::span<const TermId> identity);  // Or none.

 private:
  TermId add(Term term);

  std::deque<Term> terms_;
  absl::flat_hash_map<std::string, uint32_t> labels_;
  absl::flat_hash_map<std::pair<uint32_t, std::vector<TermId>>, TermId> by_identity_;
  bool is_new_version_ = false;
};

inline void append(std::vector<TermId>& terms, std::span<const TermId> more) {
  terms.insert(terms.end(), more.begin(), more.end());
}
std::string identity_text(std::span<const TermId> identity);

// `{...}`: two of them are different values, though they are written alike.
bool is_elided_constant(const Instruction& instruction);

// What an instruction does to its operands, without its callees and whatever cannot change a value.
std::string operation_text(const Module& module, const Instruction& instruction);

}  // namespace hlod::eval
