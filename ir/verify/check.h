// What a rule works with. A rule reads operands, attributes and callees, reports what is wrong
// with them, and states the result. The verifier compares that with the declared shape, and shape
// inference returns it.
#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>

#include "ir/core/module.h"
#include "ir/verify/device_counts.h"
#include "ir/verify/finding.h"
#include "ir/verify/shape_match.h"

namespace hlod::verify {

// The dimensions of a result. Unlike a Shape, they cost no allocation.
class Dimensions {
 public:
  Dimensions() = default;
  explicit Dimensions(const Shape& shape)
      : sizes_(shape.dimensions().begin(), shape.dimensions().end()),
        dynamic_(shape.dynamic_mask()) {}

  void add(int64_t size, bool is_dynamic = false) {
    sizes_.push_back(0);
    set(rank() - 1, size, is_dynamic);
  }
  void add(const Shape& shape, int64_t d) { add(shape.dimension(d), shape.is_dynamic(d)); }
  void set(int64_t d, int64_t size, bool is_dynamic = false);

  int64_t rank() const { return std::ssize(sizes_); }
  IntSpan sizes() const { return {sizes_.data(), sizes_.size()}; }
  // Throws Error past the limits on shapes.
  Shape of(ElementType type) const;

 private:
  absl::InlinedVector<int64_t, 8> sizes_;
  uint64_t dynamic_ = 0;
};

// Some dimensions of one array, each of them in range.
class DimensionSet {
 public:
  bool contains(int64_t d) const { return (bits_ >> d & 1) != 0; }
  void insert(int64_t d) { bits_ |= uint64_t{1} << d; }

 private:
  uint64_t bits_ = 0;
};

// The part of the instruction that a fault is about.
struct Place {
  // NOLINTBEGIN(google-explicit-constructor)
  Place(Anchor::Part part) : part(part) {}
  Place(Operand operand) : part(Anchor::kOperand), operand(operand.number) {}
  Place(Attr key) : part(Anchor::kAttribute), attribute(key) {}
  // NOLINTEND(google-explicit-constructor)

  Anchor::Part part;
  int64_t operand = 0;
  Attr attribute = Attr::kUnknown;
};

// How a computation is called.
struct Role {
  bool is_fused = false, is_fused_twice = false, is_asynchronous = false;
  friend bool operator==(const Role&, const Role&) = default;
};

class Check {
 public:
  // Ends a rule that cannot go on.
  struct Stop {};

  // To infer a shape.
  Check(const Module& module, const Instruction& instruction, Findings& findings)
      : module_(module), instruction_(instruction), findings_(findings) {}
  // To verify an instruction where it stands.
  Check(const Module& module, InstructionId id, Role role, bool layout_sensitive,
        Findings& findings)
      : module_(module),
        instruction_(module[id]),
        findings_(findings),
        id_(id),
        role_(role),
        layout_sensitive_(layout_sensitive) {}

  const Module& module() const { return module_; }
  const Instruction& instruction() const { return instruction_; }
  Opcode opcode() const { return instruction_.opcode; }
  const Attributes& attributes() const { return instruction_.attributes; }
  const Ints& ints(Attr key) const { return attributes().ints(key); }
  InstructionId id() const { return id_; }  // None while inferring.
  Role role() const { return role_; }
  bool layout_sensitive() const { return layout_sensitive_; }
  // For a value that is only passed on: the same type and, where layouts count, the same layout.
  Match exact(Match::Layouts layouts = Match::kWholeLayout) const {
    return {.layouts = layout_sensitive_ ? layouts : Match::kNoLayout};
  }

  // Using these makes the instruction depend on the header.
  const ModuleHeader& header() {
    read_header_ = true;
    return module_.header();
  }
  DeviceCounts device_counts() { return device_counts_of(header()); }
  bool read_header() const { return read_header_; }
  // For a check that reads more than the verifier tracks. It is made again after every change.
  void depend_on_distant_instructions() { reads_distant_instructions_ = true; }
  bool reads_distant_instructions() const { return reads_distant_instructions_; }

  // Operands. Each of these stops the rule if it is not as asked for.
  int64_t operand_count() const { return std::ssize(instruction_.operands); }
  void require_operands(int64_t count);
  const Shape& operand(int64_t i) {
    if (i >= operand_count()) fail_missing_operand(i);
    return module_[instruction_.operands[i]].shape;
  }
  const Shape& array(int64_t i) {
    const Shape& shape = operand(i);
    if (!shape.is_array()) fail_not_array(i);
    return shape;
  }
  const Shape& array_of_rank_at_least(int64_t i, int64_t rank);
  std::vector<Shape> operands();

  // These report a difference, and the rule goes on.
  bool expect_operand(int64_t i, const Shape& expected, Match match = {});
  bool expect_dimensions(int64_t i, IntSpan expected);
  bool expect_type_of(int64_t i, int64_t model);  // Any precision will do.
  bool expect_type(int64_t i, bool is_right, std::string_view kind);
  bool expect_scalar(int64_t i);
  bool expect_at_least(Attr key, int64_t least);  // An absent attribute passes.

  // Attributes that name dimensions. These too stop the rule.
  int64_t dimension(Attr key, int64_t rank);
  // Adds a list of distinct dimensions to those that other attributes have `taken`.
  DimensionSet dimension_set(Attr key, int64_t rank, DimensionSet taken = {});
  void require_entries(Attr key, int64_t found, int64_t expected);
  void require_in_range(Attr key, int64_t d, int64_t rank);

  // Arithmetic on sizes, which stops the rule where it overflows.
  int64_t sum(int64_t a, int64_t b);
  int64_t product(int64_t a, int64_t b);

  // For what nothing else determines. Asking ends inference without a result.
  const Shape& declared() const {
    if (!id_) throw Stop{};
    return instruction_.shape;
  }
  const Shape& declared_array();
  // For results that may be of any type, such as a product's.
  ElementType declared_type_or(ElementType type) const {
    return instruction_.shape.is_array() ? instruction_.shape.type() : type;
  }

  // A rule ends with one of these. What is computed may be declared in another precision.
  void result(const Shape& shape, Match match = kAnyPrecision);
  void result(ElementType type, const Dimensions& dimensions);
  void result(ElementType type, const Shape& dimensions_and_layout);
  const std::optional<Shape>& inferred() const { return inferred_; }

  template <typename... Parts>
  Finding& report(Place place, Code code, const Parts&... parts) {
    return add_finding(place, code, phrase(parts...));
  }
  template <typename... Parts>
  [[noreturn]] void fail(Place place, Code code, const Parts&... parts) {
    add_finding(place, code, phrase(parts...));
    throw Stop{};
  }

  // For faults that XLA lets pass and that do no harm here: what `expect` reports is a warning.
  template <typename Expect>
  void only_warn(const Expect& expect) {
    const size_t first = findings_.size();
    expect();
    for (Finding& finding : std::span(findings_).subspan(first)) finding.as_warning();
  }

 private:
  Finding& add_finding(Place place, Code code, std::string message);
  bool is_declared(ElementType type, IntSpan dimensions) const;
  [[noreturn]] void fail_missing_operand(int64_t i);
  [[noreturn]] void fail_not_array(int64_t i);

  const Module& module_;
  const Instruction& instruction_;
  Findings& findings_;
  InstructionId id_;
  Role role_;
  bool layout_sensitive_ = false;
  bool read_header_ = false, reads_distant_instructions_ = false;
  std::optional<Shape> inferred_;
};

// The wider of two types of one kind.
inline ElementType wider(ElementType a, ElementType b) {
  return bit_width(b) > bit_width(a) ? b : a;
}

// What an operation on any number of arrays gives: for one, no tuple.
inline Shape one_or_tuple(std::vector<Shape> shapes) {
  return shapes.size() == 1 ? shapes[0] : Shape::tuple(std::move(shapes));
}

}  // namespace hlod::verify
