// Protobuf messages as bytes, over protozero. Reading copies nothing, and throws Error.
#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/shape.h"
#include "support/error.h"

namespace hlod::proto {

class TruncatedField : public Error {
 public:
  TruncatedField() : Error("a field runs past the end of its message") {}
};

struct Field {
  enum Type : uint8_t { kVarint, kFixed32, kFixed64, kBytes };

  int number = 0;
  Type type = kVarint;
  uint64_t varint = 0;
  std::string_view payload;  // Of any type but kVarint.
  std::string_view encoded;  // With its tag and length.

  // Each throws if the field has another type.
  int64_t integer() const;
  double real() const;
  std::string_view bytes() const;
  void append_integers(Ints& values) const;  // Packed or not.

  bool has_default_value() const { return type == kVarint ? varint == 0 : payload.empty(); }
};

// Each accessor scans the message, so iterate over a large one instead. As in proto3, an absent
// field has its default value, and the last occurrence of a field counts.
class Message {
 public:
  class Iterator {
   public:
    explicit Iterator(std::string_view bytes) : rest_(bytes) { ++*this; }
    const Field& operator*() const { return field_; }
    Iterator& operator++();
    bool operator==(std::default_sentinel_t /*end*/) const { return field_.number == 0; }

   private:
    std::string_view rest_;
    Field field_;
  };

  Message() = default;
  explicit Message(std::string_view bytes) : bytes_(bytes) {}

  std::string_view encoded() const { return bytes_; }
  Iterator begin() const { return Iterator(bytes_); }
  static std::default_sentinel_t end() { return {}; }

  std::optional<Field> find(int number) const;
  bool has(int number) const { return find(number).has_value(); }
  int64_t integer(int number) const;
  bool flag(int number) const { return integer(number) != 0; }
  double real(int number) const;
  std::string_view bytes(int number) const;
  Message message(int number) const { return Message(bytes(number)); }
  Ints integers(int number) const;
  std::vector<Message> messages(int number) const;  // Or strings, as their `encoded()`.

 private:
  std::string_view bytes_;
};

// As in proto3, `set` leaves out a default value. `add` is for repeated and optional fields.
class MessageWriter {
 public:
  MessageWriter& add(int number, int64_t value);
  MessageWriter& add(int number, std::string_view bytes);
  MessageWriter& add(int number, const MessageWriter& message) {
    return add(number, message.bytes_);
  }
  MessageWriter& set(int number, int64_t value) { return value == 0 ? *this : add(number, value); }
  MessageWriter& set(int number, std::string_view bytes) {
    return bytes.empty() ? *this : add(number, bytes);
  }
  MessageWriter& set_integers(int number, IntSpan values);
  MessageWriter& set_float(int number, float value);
  MessageWriter& set_double(int number, double value);
  MessageWriter& append(std::string_view encoded_fields);

  const std::string& encoded() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// For each field number, all its encoded occurrences. An empty string removes the field.
using FieldPatch = std::map<int, std::string>;

// The fields in which two messages differ, as `after` has them.
FieldPatch changed_fields(Message before, Message after);
// Every other field keeps its bytes and its place.
std::string patched(Message original, const FieldPatch& patch);

}  // namespace hlod::proto
