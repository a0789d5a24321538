#include "ir/syntax/header_parser.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "ir/syntax/attributes/values.h"
#include "support/suggest.h"

namespace hlod {
namespace {

using namespace attribute_text;

// `{(f32[2]{0}, s32[])->f32[]}`
void read_entry_layout(Cursor& cursor, ModuleHeader& header, TextCache<Shape>* shapes) {
  Signature signature;
  cursor.expect('{');
  cursor.list('(', ')', [&] { signature.parameters.push_back(parse_shape(cursor, shapes)); });
  cursor.expect("->");
  signature.result = parse_shape(cursor, shapes);
  cursor.expect('}');
  header.entry_layout = std::move(signature);
}

// `{ {0}: (1, {}, may-alias) }`
void read_aliases(Cursor& cursor, ModuleHeader& header, TextCache<Shape>* /*shapes*/) {
  static constexpr auto kKinds = std::to_array<std::string_view>({"may-alias", "must-alias"});
  cursor.list('{', '}', [&] {
    OutputAlias& alias = header.input_output_aliases.emplace_back();
    alias.output_index = cursor.integer_list();
    cursor.expect(':');
    cursor.expect('(');
    alias.operand = cursor.integer();
    cursor.expect(',');
    alias.operand_index = cursor.integer_list();
    alias.must_alias = cursor.eat(',') && read_choice(cursor, kKinds) == "must-alias";
    cursor.expect(')');
  });
  std::ranges::stable_sort(header.input_output_aliases, {}, &OutputAlias::output_index);
}

// `{ (0, {}), (1, {2}) }`
void read_donors(Cursor& cursor, ModuleHeader& header, TextCache<Shape>* /*shapes*/) {
  std::vector<BufferDonor>& donors = header.buffer_donors;
  cursor.list('{', '}', [&] {
    BufferDonor& donor = donors.emplace_back();
    cursor.expect('(');
    donor.parameter = cursor.integer();
    cursor.expect(',');
    donor.index = cursor.integer_list();
    cursor.expect(')');
  });
  std::ranges::sort(donors, {},
                    [](const BufferDonor& d) { return std::tie(d.parameter, d.index); });
  donors.erase(std::unique(donors.begin(), donors.end()), donors.end());
}

void read_is_scheduled(Cursor& cursor, ModuleHeader& header, TextCache<Shape>* /*shapes*/) {
  header.is_scheduled = read_flag(cursor).ints[0] != 0;
}

Value read_flag_or_list(Cursor& cursor) {
  return cursor.peek() == '{' ? read_flag_list(cursor) : Value{"{" + read_flag(cursor).text + "}"};
}

Value read_table(Cursor& cursor) { return {with_plain_line_ends(cursor.bracketed())}; }

// Has a field of its own in ModuleHeader.
struct FieldRule {
  std::string_view name;
  void (*read)(Cursor&, ModuleHeader&, TextCache<Shape>*);
};
constexpr std::array<FieldRule, 4> kFieldRules = {{
    {"is_scheduled", read_is_scheduled},
    {"input_output_alias", read_aliases},
    {"buffer_donor", read_donors},
    {"entry_computation_layout", read_entry_layout},
}};

// Goes into `other_attributes`, in this order, unless it has the usual value.
struct TextRule {
  std::string_view name;
  Value (*read)(Cursor&);
  std::string_view usual;
};
constexpr std::array<TextRule, 8> kTextRules = {{
    {"alias_passthrough_params", read_flag, "false"},
    {"allow_spmd_sharding_propagation_to_parameters", read_flag_or_list, "{false}"},
    {"allow_spmd_sharding_propagation_to_output", read_flag_or_list, "{false}"},
    {"replica_count", read_integer, "1"},
    {"num_partitions", read_integer, "1"},
    {"frontend_attributes", read_dictionary, "{}"},
    {"origin_recovery_table", read_table, "{}"},
    {"debug_attributes", read_table, "{}"},
}};

const TextRule* text_rule(std::string_view name) {
  return std::ranges::find(kTextRules, name, &TextRule::name);
}

Diagnostic unknown_attribute(std::string_view name, Span span) {
  Suggester suggester(name);
  for (const FieldRule& rule : kFieldRules) suggester.consider(rule.name);
  for (const TextRule& rule : kTextRules) suggester.consider(rule.name);
  return {.where = span,
          .severity = Severity::kWarning,
          .code = "unknown-attribute",
          .message = absl::StrFormat("unknown attribute '%s' of the module is kept as it is%s",
                                     name, suggester.hint()),
          .fix = suggester.best()};
}

// Rows of `id value`. Like XLA, we number them by their place.
template <typename ReadRow>
void read_rows(Cursor& cursor, std::string_view title, ReadRow read_row) {
  if (!cursor.eat_word(title)) return;
  // On a copy, so that the cursor stays at the end of the last row.
  while (is_digit(Cursor(cursor).peek())) {
    cursor.integer();
    read_row();
  }
}

struct NumberField {
  std::string_view name;
  int64_t* value;
};

// `{line=3 column=4}`. Fields of newer versions are passed over.
void read_numbers(Cursor& cursor, std::initializer_list<NumberField> fields) {
  cursor.expect('{');
  while (!cursor.eat('}')) {
    const std::string_view name = cursor.expect_word("a field, or '}'");
    cursor.expect('=');
    const int64_t value = cursor.integer();
    const NumberField* field = std::ranges::find(fields, name, &NumberField::name);
    if (field != fields.end()) *field->value = value;
    cursor.eat(',');
  }
}

}  // namespace

ModuleHeader parse_module_header(Cursor& cursor, std::vector<Diagnostic>& warnings,
                                 TextCache<Shape>* shapes) {
  ModuleHeader header;
  header.name = cursor.name("the module's name");
  if (cursor.peek_raw() == ':') cursor.eat(':');
  absl::flat_hash_set<std::string_view> seen;
  while (Cursor(cursor).peek() == ',') {
    cursor.eat(',');
    const size_t begin = cursor.token_start();
    const std::string_view name = cursor.expect_word("an attribute of the module");
    if (!seen.insert(name).second) cursor.fail(begin, absl::StrFormat("'%s' is given twice", name));
    cursor.expect('=');
    if (const auto* field = std::ranges::find(kFieldRules, name, &FieldRule::name);
        field != kFieldRules.end()) {
      field->read(cursor, header, shapes);
    } else if (const TextRule* rule = text_rule(name); rule != kTextRules.end()) {
      std::string text = rule->read(cursor).text;
      if (text != rule->usual && text != "{}") {
        header.other_attributes.emplace_back(name, std::move(text));
      }
    } else {
      header.other_attributes.emplace_back(name, with_plain_line_ends(cursor.raw_value()));
      warnings.push_back(unknown_attribute(name, {begin, begin + name.size()}));
    }
  }
  std::ranges::stable_sort(header.other_attributes, {},
                           [](const auto& attribute) { return text_rule(attribute.first); });
  return header;
}

StackFrameTables parse_stack_frame_tables(Cursor& cursor) {
  StackFrameTables tables;
  read_rows(cursor, "FileNames", [&] { tables.file_names.push_back(unquote(cursor.quoted())); });
  read_rows(cursor, "FunctionNames",
            [&] { tables.function_names.push_back(unquote(cursor.quoted())); });
  read_rows(cursor, "FileLocations", [&] {
    StackFrameTables::Location& location = tables.locations.emplace_back();
    read_numbers(cursor, {{"file_name_id", &location.file_name_id},
                          {"function_name_id", &location.function_name_id},
                          {"line", &location.line},
                          {"end_line", &location.end_line},
                          {"column", &location.column},
                          {"end_column", &location.end_column}});
  });
  read_rows(cursor, "StackFrames", [&] {
    StackFrameTables::Frame& frame = tables.frames.emplace_back();
    read_numbers(cursor, {{"file_location_id", &frame.file_location_id},
                          {"parent_frame_id", &frame.parent_frame_id}});
  });
  return tables;
}

}  // namespace hlod
