#include "support/record.h"

namespace hlod {

// Seven bits to a byte, lowest first; the eighth says that more follow.
RecordWriter& RecordWriter::number(uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  bytes_ += static_cast<char>(value);
  return *this;
}

RecordWriter& RecordWriter::text(std::string_view value) {
  number(value.size());
  bytes_ += value;
  return *this;
}

uint64_t RecordReader::number() {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    require(!rest_.empty() && shift < 64);
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

std::string_view RecordReader::view() {
  const uint64_t size = number();
  require(size <= rest_.size());
  const std::string_view value = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return value;
}

void RecordReader::require(bool condition) {
  if (!condition) throw DamagedRecord();
}

}  // namespace hlod
