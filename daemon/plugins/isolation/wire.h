// The bytes that pass between the daemon and its workers. Both ends are the same program.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "daemon/plugins/pass.h"
#include "ir/shape.h"

namespace hlod {

class WireWriter {
 public:
  void number(uint64_t value);
  void text(std::string_view value);
  void ints(IntSpan values);
  template <typename Items, typename WriteItem>
  void list(const Items& items, WriteItem write_item) {
    number(items.size());
    for (const auto& item : items) write_item(item);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// A pass may have damaged its process before that wrote the bytes, so every read is checked.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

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
  Ints ints();
  template <typename ReadItem>
  void list(ReadItem read_item) {
    const uint64_t count = number();
    require(count <= rest_.size());
    for (uint64_t i = 0; i < count; ++i) read_item();
  }

  // Throws Error unless it holds.
  static void require(bool condition);

 private:
  std::string_view rest_;
};

void write(WireWriter& out, const std::vector<PassInfo>& passes);
std::vector<PassInfo> read_passes(WireReader& in);
void write(WireWriter& out, const PassCall& call);
PassCall read_call(WireReader& in);
void write(WireWriter& out, const PassOutcome& outcome);
PassOutcome read_outcome(WireReader& in);

}  // namespace hlod
