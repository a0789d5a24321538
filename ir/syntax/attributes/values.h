// A reader for each kind of value that an attribute can have. Each gives XLA's printed form.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/shape.h"
#include "ir/syntax/cursor.h"

namespace hlod::attribute_text {

// What `Attribute` holds.
struct Value {
  std::string text;
  Ints ints;
};

// simple.cc
Value read_integer(Cursor& cursor);
Value read_integer_list(Cursor& cursor);
Value read_integer_lists(Cursor& cursor);
Value read_pairs(Cursor& cursor);
Value read_slice_sizes(Cursor& cursor);
Value read_flag(Cursor& cursor);
Value read_flag_list(Cursor& cursor);
Value read_float(Cursor& cursor);
Value read_string(Cursor& cursor);
Value read_shape(Cursor& cursor);
Value read_shape_list(Cursor& cursor);
Value read_typed_literal(Cursor& cursor);
Value read_output_aliases(Cursor& cursor);
// One of `choices`, in any case. Throws UnknownWord for another word.
std::string_view read_choice(Cursor& cursor, std::span<const std::string_view> choices);
// Throws UnknownWord for what was read since `begin`, and suggests the closest of `known`.
[[noreturn]] void fail_unknown_word(const Cursor& cursor, size_t begin, std::string_view what,
                                    std::span<const std::string_view> known);
// Reads a number and gives it with six digits.
std::string read_real(Cursor& cursor);
// Reads a quoted string and appends it with XLA's escapes.
void append_string(std::string& out, Cursor& cursor);
// For what is kept as written, so that it prints the same from any system's file.
std::string with_plain_line_ends(std::string_view text);

// geometry.cc
Value read_slice(Cursor& cursor);
Value read_padding(Cursor& cursor);
Value read_window(Cursor& cursor);
Value read_dim_labels(Cursor& cursor);
Value read_sparsity(Cursor& cursor);

// replica_groups.cc
Value read_replica_groups(Cursor& cursor);

// sharding.cc
Value read_sharding(Cursor& cursor);
Value read_domain(Cursor& cursor);
std::vector<std::string> read_metadata_list(Cursor& cursor);
std::string read_reduction(Cursor& cursor);  // Empty for `sum`.

// annotations.cc
Value read_metadata(Cursor& cursor);
Value read_dictionary(Cursor& cursor);
Value read_string_or_json(Cursor& cursor);
Value read_statistics(Cursor& cursor);
Value read_origin(Cursor& cursor);
Value read_result_accuracy(Cursor& cursor);

}  // namespace hlod::attribute_text
