// The attribute values that are messages. Each `*_text` gives the value as HLO text has it, for
// `parse_attribute`, and each `encode_*` is its inverse.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/core/attribute.h"
#include "ir/core/attribute_views.h"
#include "ir/proto/wire.h"
#include "ir/syntax/cursor.h"

namespace hlod::proto {

// A module's table of strings that many instructions share.
using Payloads = std::span<const Message>;
std::string_view payload_bytes(Message payload, Payloads payloads);

// The keys and values, as written, of `{key=value key=value}`, with or without commas.
std::vector<std::pair<std::string_view, std::string_view>> fields_of(std::string_view text);

// geometry.cc
std::string window_text(Message window);
MessageWriter encode_window(const Attributes& attributes);
std::string padding_text(Message padding);
MessageWriter encode_padding(const Attributes& attributes);
std::string slice_text(std::span<const Message> dimensions);
MessageWriter encode_slice_dimension(SliceDimension dimension);
std::string dim_labels_text(Message numbers);
MessageWriter encode_dim_labels(const Attributes& attributes);
std::string sparsity_text(Message sparsity);
MessageWriter encode_sparsity(const Attributes& attributes);
// The same message, but for `must_alias`, serves an instruction and a module.
OutputAlias read_alias(Message alias);
MessageWriter encode_alias(const OutputAlias& alias);

// annotations.cc
std::string metadata_text(Message metadata, Payloads payloads);  // In its printed form.
MessageWriter encode_metadata(std::string_view text);
std::string dictionary_text(Message dictionary);
MessageWriter encode_dictionary(std::string_view text);
std::string statistics_text(Message statistics);
MessageWriter encode_statistics(std::string_view text);
std::string accuracy_text(Message accuracy);  // In its printed form, but with every digit.
MessageWriter encode_accuracy(std::string_view text);
std::string origin_text(Message origin);
MessageWriter encode_origin(std::string_view text);
// `{"name" {0}}`
std::string original_array_text(Message array);
MessageWriter encode_original_array(Cursor& cursor);
// Six digits as XLA prints them, or as many as identify the value.
std::string exact_text(double value, bool is_float);
double real_in(std::string_view text);

// shardings.cc
std::string sharding_text(Message sharding, Payloads payloads);
MessageWriter encode_sharding(std::string_view text);
// Of the instruction, which has a field for each notation.
std::string replica_groups_text(Message instruction);
void write_replica_groups(MessageWriter& instruction, const Attributes& attributes);

}  // namespace hlod::proto
