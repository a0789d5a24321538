// Numbers, byte strings and lists as bytes, for the cache and for plugins' workers. Only the build
// of hlod that wrote a record reads it, so the format is free to change.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include "support/error.h"

namespace hlod {

class RecordWriter {
 public:
  RecordWriter& number(uint64_t value);
  RecordWriter& text(std::string_view value);
  template <typename Items, typename WriteItem>
  void list(const Items& items, WriteItem write_item) {
    number(items.size());
    for (const auto& item : items) write_item(item);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class DamagedRecord : public Error {
 public:
  DamagedRecord() : Error("a record is damaged") {}
};

// Every read is checked, and throws DamagedRecord.
class RecordReader {
 public:
  explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  uint64_t number();
  bool flag() { return number() != 0; }
  template <typename Enum>
  Enum choice(Enum last) {
    const uint64_t value = number();
    require(value <= static_cast<uint64_t>(last));
    return static_cast<Enum>(value);
  }
  std::string_view view();
  std::string text() { return std::string(view()); }
  template <typename ReadItem>
  void list(ReadItem read_item) {
    const uint64_t count = number();
    require(count <= rest_.size());
    for (uint64_t i = 0; i < count; ++i) read_item();
  }

  static void require(bool condition);

 private:
  std::string_view rest_;
};

}  // namespace hlod
