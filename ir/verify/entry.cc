// What the module's header says of the entry computation.
#include <set>

#include "ir/verify/structure.h"

namespace hlod::verify {
namespace {

// Tiles and memory spaces are often given on one side only.
Match entry_match(bool layout_sensitive) {
  return {.layouts = layout_sensitive ? Match::kDimensionOrder : Match::kNoLayout};
}

class HeaderCheck {
 public:
  HeaderCheck(const Module& module, bool layout_sensitive)
      : module_(module),
        header_(module.header()),
        entry_(module.entry()),
        root_(module[entry_].root),
        match_(entry_match(layout_sensitive)) {}

  Findings run() && {
    if (header_.entry_layout) check_layout(*header_.entry_layout);
    for (const OutputAlias& alias : header_.input_output_aliases) check_alias(alias);
    for (const BufferDonor& donor : header_.buffer_donors) {
      claim_input("buffer_donor", donor.parameter, donor.index);
    }
    return std::move(findings_);
  }

 private:
  template <typename... Parts>
  Finding& report(Code code, const Parts&... parts) {
    return findings_.emplace_back(Anchor{}, code, phrase(parts...)).unless_broken(entry_);
  }

  void check_layout(const Signature& layout) {
    const int64_t count = std::ssize(module_.parameters(entry_));
    if (count != std::ssize(layout.parameters)) {
      report(Code::kEntryLayout, "entry_computation_layout has ",
             Count{std::ssize(layout.parameters), "parameter"}, ", but the entry has ", count)
          .note(anchor_at(entry_), "the entry is defined here");
    }
    if (!root_ || matches(layout.result, module_[root_].shape, match_)) return;
    findings_
        .emplace_back(anchor_at(root_, Anchor::kShape), Code::kEntryLayout,
                      "the result differs from entry_computation_layout: " +
                          mismatch_text(layout.result, module_[root_].shape, match_))
        .note(Anchor{}, "the layout is given here")
        .unless_broken(entry_);
  }

  // The shape in the header has the memory spaces that count, if there is one.
  const Shape& input_shape(int64_t number, InstructionId parameter) const {
    const auto& layout = header_.entry_layout;
    const bool is_given = layout && number < std::ssize(layout->parameters);
    return is_given ? layout->parameters[number] : module_[parameter].shape;
  }

  const Shape* part_of(const Shape& shape, IntSpan index, std::string_view key,
                       std::string_view whole) {
    if (shape.is_unknown()) return nullptr;
    if (const std::optional<uint32_t> node = shape.node_at(index)) return &shape.subshape(*node);
    report(Code::kInvalidAlias, key, " names element ", index, " of ", whole, ", which is ", shape);
    return nullptr;
  }

  // An input's memory can be aliased or donated only once. Null if there is no such input.
  const Shape* claim_input(std::string_view key, int64_t number, const ShapeIndex& index) {
    const InstructionId parameter = module_.parameter(entry_, number);
    if (!parameter || number < 0) {
      report(Code::kInvalidAlias, key, " names parameter ", number, ", which the entry lacks");
      return nullptr;
    }
    if (!claimed_.emplace(number, index).second) {
      report(Code::kInvalidAlias, key, " names element ", index, " of parameter ", number,
             ", which is already aliased or donated");
    }
    return part_of(input_shape(number, parameter), index, key, phrase("parameter ", number));
  }

  void check_alias(const OutputAlias& alias) {
    constexpr std::string_view kKey = "input_output_alias";
    const Shape* input = claim_input(kKey, alias.operand, alias.operand_index);
    if (!root_) return;
    const Shape& result =
        header_.entry_layout ? header_.entry_layout->result : module_[root_].shape;
    const Shape* output = part_of(result, alias.output_index, kKey, "the result");
    if (input == nullptr || output == nullptr || !input->is_array() || !output->is_array()) return;
    const bool is_impossible =
        alias.must_alias && (!equal_ignoring_layout(*input, *output) ||
                             input->layout().memory_space != output->layout().memory_space);
    if (!is_impossible && unpadded_bytes(*input) == unpadded_bytes(*output)) return;
    Finding& finding =
        report(Code::kInvalidAlias, "output ", alias.output_index, " (", output->text(),
               ") cannot take the memory of parameter ", alias.operand, " (", input->text(), ")")
            .note(anchor_at(module_.parameter(entry_, alias.operand)),
                  "the parameter is defined here");
    // Sizes are not final until layouts are.
    if (!is_impossible && match_.layouts == Match::kNoLayout) finding.as_warning();
  }

  const Module& module_;
  const ModuleHeader& header_;
  ComputationId entry_;
  InstructionId root_;
  Match match_;
  std::set<std::pair<int64_t, ShapeIndex>> claimed_;
  Findings findings_;
};

}  // namespace

void check_entry_parameter(Check& check) {
  if (check.module().parent(check.id()) != check.module().entry()) return;
  const std::optional<Signature>& layout = check.header().entry_layout;
  const int64_t number = check.instruction().parameter_number;
  if (!layout || number < 0 || number >= std::ssize(layout->parameters)) return;
  const Shape& expected = layout->parameters[number];
  const Match match = entry_match(check.layout_sensitive());
  if (matches(expected, check.declared(), match)) return;
  check
      .report(Anchor::kShape, Code::kEntryLayout, "parameter ", number,
              " differs from entry_computation_layout: ",
              mismatch_text(expected, check.declared(), match))
      .note(Anchor{}, "the layout is given here")
      .fault.fix = corrected(expected, check.declared(), match).text();
}

Findings check_header(const Module& module, bool layout_sensitive) {
  if (!module.entry()) return {};
  return HeaderCheck(module, layout_sensitive).run();
}

}  // namespace hlod::verify
