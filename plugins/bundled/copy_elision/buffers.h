// The arrays of each scope, the steps that read them, and the buffers in which they must lie.
//
// These are XLA's alias classes, cut up by scope: a call, loop or conditional is one step that
// takes and returns values. Merging two buffers then costs only the scopes that have both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "hlod/analyses.h"
#include "scopes.h"

namespace hlod::sdk {

using ValueId = uint32_t;
using BufferId = ValueId;  // One of its values.
inline constexpr ValueId kNoValue = UINT32_MAX;

struct Read {
  enum Kind : uint8_t {
    kPlain,
    kElementwise,  // The reader's result may take the place of what it reads.
    kUpdated,      // It must.
    kPassed,       // To a callee.
    kReturned,     // At the end of the scope.
  };

  Kind kind = kPlain;
  Instruction reader;
  size_t number = 0;
  Instruction parameter;  // Of a fusion, whose operands may be renumbered or dropped.

  bool is_current() const { return reader.exists() && (!parameter || parameter.exists()); }
  size_t operand() const { return parameter ? parameter.parameter_number() : number; }
};

struct Value {
  enum Kind : uint8_t { kArgument, kConstant, kWritten, kCalleeResult };

  Kind kind = kWritten;
  Instruction step;
  size_t scope = 0;
  ValueId previous = kNoValue;  // What the step updates in place, or takes for a callee to return.
  std::vector<Read> reads;      // Only in buffers that a copy touches.
};

// A buffer within one scope.
struct Presence {
  std::vector<ValueId> values;
  bool is_written = false;  // There or in a callee.
};

struct Buffer {
  std::map<size_t, Presence> scopes;
  bool has_constant = false;
  bool is_opaque = false;  // It is used in a way that is not modelled here.
};

// It moves an array as it is, and could go if both ends were one buffer.
bool is_plain_copy(Instruction step);

class Buffers {
 public:
  Buffers(Module module, const Scopes& scopes);

  const std::vector<Instruction>& copies() const { return copies_; }  // The plain ones.
  ValueId value_at(Instruction step, int64_t node = 0);
  const Value& value(ValueId id) const { return values_[id]; }
  BufferId buffer_of(ValueId id);
  BufferId buffer_at(Instruction step) { return buffer_of(value_at(step)); }
  // Of a buffer that a copy touches.
  const Buffer& buffer(BufferId id) const { return buffers_.at(id); }
  // Whether the value is an argument of the module that nothing overwrites. That has to stay so
  // even if it is donated, because a module can lose its donations on the way back into XLA.
  bool is_intact_argument(ValueId id) const { return is_intact_[id]; }
  size_t size() const { return values_.size(); }

  // Keeping up with edits.
  BufferId merge(BufferId a, BufferId b);
  void set_written(BufferId id, size_t scope, bool is_written);
  void note_removal(ValueId copy, ValueId source);
  void forget(ValueId id, const Read& read);
  void collect_reads(Instruction step);

 private:
  void define(Instruction step, size_t scope);
  bool forward(Instruction step);
  void bind_callees(Instruction step);
  void bind(Instruction a, Instruction b);
  void find_intact_arguments(Module module);
  void bind_donations(Module module);
  void collect_buffers();
  void add_read(ValueId id, const Read& read);
  Read::Kind kind_of_read(Instruction step, size_t operand, int64_t node);
  void unite(ValueId a, ValueId b);

  const Scopes& scopes_;
  Analyses analyses_;
  std::vector<Value> values_;
  std::vector<ValueId> parents_;  // The union-find of buffers.
  std::vector<ValueId> heirs_;    // The value itself, or for a removed copy its source.
  std::vector<ValueId> held_;     // By node, for each step from its offset on.
  std::unordered_map<Instruction, size_t> offsets_;
  std::unordered_map<Instruction, std::vector<InPlacePair>> updates_;
  std::unordered_map<BufferId, Buffer> buffers_;
  std::vector<Instruction> copies_, opaque_;
  std::vector<bool> is_intact_;
};

// Which buffers a copy connects, in either direction.
class CopyGraph {
 public:
  explicit CopyGraph(Buffers& buffers);
  Span<BufferId> neighbours(BufferId id) const;

 private:
  std::unordered_map<BufferId, std::vector<BufferId>> neighbours_;
};

}  // namespace hlod::sdk
