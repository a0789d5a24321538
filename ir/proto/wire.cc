#include "ir/proto/wire.h"

#include <absl/strings/str_cat.h>

#include <cstring>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <protozero/varint.hpp>

namespace hlod::proto {
namespace {

[[noreturn]] void refuse_type(const Field& field) {
  throw Error(absl::StrCat("field ", field.number, " has the wrong wire type"));
}

template <typename Read>
void translating_exceptions(Read read) {
  try {
    read();
  } catch (const protozero::end_of_buffer_exception&) {
    throw TruncatedField();
  } catch (const protozero::exception&) {
    throw Error("it has bytes that encode no field");
  }
}

void read_payload(protozero::pbf_reader& reader, Field& field) {
  const auto fixed = [&](Field::Type type, size_t size) {
    field.type = type;
    field.payload = {reader.data().data(), size};
    reader.skip();
  };
  if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
    const protozero::data_view view = reader.get_view();
    field.type = Field::kBytes;
    field.payload = {view.data(), view.size()};
  } else if (reader.wire_type() == protozero::pbf_wire_type::varint) {
    field.type = Field::kVarint;
    field.varint = reader.get_uint64();
  } else if (reader.wire_type() == protozero::pbf_wire_type::fixed32) {
    fixed(Field::kFixed32, sizeof(float));
  } else {
    fixed(Field::kFixed64, sizeof(double));
  }
}

template <typename Float>
Float load(std::string_view bytes) {
  Float value = 0;
  std::memcpy(&value, bytes.data(), sizeof(value));
  return value;
}

FieldPatch by_number(Message message) {
  FieldPatch fields;
  for (const Field& field : message) fields[field.number] += field.encoded;
  return fields;
}

}  // namespace

int64_t Field::integer() const {
  if (type != kVarint) refuse_type(*this);
  return static_cast<int64_t>(varint);
}

double Field::real() const {
  if (type == kFixed32) return load<float>(payload);
  if (type != kFixed64) refuse_type(*this);
  return load<double>(payload);
}

std::string_view Field::bytes() const {
  if (type != kBytes) refuse_type(*this);
  return payload;
}

void Field::append_integers(Ints& values) const {
  if (type != kBytes) return values.push_back(integer());
  translating_exceptions([&] {
    const char* const end = payload.data() + payload.size();
    for (const char* at = payload.data(); at != end;) {
      values.push_back(static_cast<int64_t>(protozero::decode_varint(&at, end)));
    }
  });
}

[[gnu::flatten]] Message::Iterator& Message::Iterator::operator++() {
  field_.number = 0;
  translating_exceptions([&] {
    protozero::pbf_reader reader(rest_.data(), rest_.size());
    if (!reader.next()) return;
    field_.number = static_cast<int>(reader.tag());
    read_payload(reader, field_);
    field_.encoded = {rest_.data(), rest_.size() - reader.length()};
    rest_.remove_prefix(field_.encoded.size());
  });
  return *this;
}

std::optional<Field> Message::find(int number) const {
  std::optional<Field> found;
  for (const Field& field : *this) {
    if (field.number == number) found = field;
  }
  return found;
}

int64_t Message::integer(int number) const {
  const std::optional<Field> field = find(number);
  return field ? field->integer() : 0;
}

double Message::real(int number) const {
  const std::optional<Field> field = find(number);
  return field ? field->real() : 0;
}

std::string_view Message::bytes(int number) const {
  const std::optional<Field> field = find(number);
  return field ? field->bytes() : "";
}

Ints Message::integers(int number) const {
  Ints values;
  for (const Field& field : *this) {
    if (field.number == number) field.append_integers(values);
  }
  return values;
}

std::vector<Message> Message::messages(int number) const {
  std::vector<Message> found;
  for (const Field& field : *this) {
    if (field.number == number) found.emplace_back(field.bytes());
  }
  return found;
}

MessageWriter& MessageWriter::add(int number, int64_t value) {
  protozero::pbf_writer(bytes_).add_int64(number, value);
  return *this;
}

MessageWriter& MessageWriter::add(int number, std::string_view bytes) {
  if (bytes.size() > INT32_MAX) throw Error("a protobuf may be at most 2 GiB");
  protozero::pbf_writer(bytes_).add_bytes(number, bytes.empty() ? "" : bytes.data(), bytes.size());
  return *this;
}

MessageWriter& MessageWriter::set_integers(int number, IntSpan values) {
  protozero::pbf_writer(bytes_).add_packed_int64(number, values.begin(), values.end());
  return *this;
}

MessageWriter& MessageWriter::set_float(int number, float value) {
  if (value != 0) protozero::pbf_writer(bytes_).add_float(number, value);
  return *this;
}

MessageWriter& MessageWriter::set_double(int number, double value) {
  if (value != 0) protozero::pbf_writer(bytes_).add_double(number, value);
  return *this;
}

MessageWriter& MessageWriter::append(std::string_view encoded_fields) {
  bytes_ += encoded_fields;
  return *this;
}

FieldPatch changed_fields(Message before, Message after) {
  FieldPatch patch = by_number(after);
  for (const auto& [number, encoded] : by_number(before)) {
    if (patch[number] == encoded) patch.erase(number);
  }
  return patch;
}

std::string patched(Message original, const FieldPatch& patch) {
  std::string bytes;
  auto next = patch.begin();
  for (const Field& field : original) {
    for (; next != patch.end() && next->first <= field.number; ++next) bytes += next->second;
    if (!patch.contains(field.number)) bytes += field.encoded;
  }
  for (; next != patch.end(); ++next) bytes += next->second;
  return bytes;
}

}  // namespace hlod::proto
