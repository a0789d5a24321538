#include "ir/proto/container.h"

#include <algorithm>
#include <cctype>

#include "ir/proto/wire.h"
#include "support/error.h"

namespace hlod {
namespace {

// Each message starts with its field 1: a wrapper with what it wraps, and a module with its name.
constexpr char kFirstFieldTag = '\n';
constexpr int kMostWrappers = 2;
constexpr int kWrappedField = 1, kBufferAssignmentField = 3;

// The tags of a module's fields 2 and 3, one of which follows its name.
bool is_tag_after_name(char c) { return c == '\x12' || c == '\x1A'; }

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

// What follows the first field's tag and length. The field need not be whole.
std::string_view first_payload(std::string_view bytes) {
  if (!bytes.starts_with(kFirstFieldTag)) return {};
  size_t at = 1;
  while (at < bytes.size() && static_cast<unsigned char>(bytes[at]) >= 0x80) ++at;
  return bytes.substr(std::min(at + 1, bytes.size()));
}

// No name starts with a control character, and every message here does.
bool is_wrapper(std::string_view bytes) {
  const std::string_view payload = first_payload(bytes);
  return !payload.empty() && bytes[1] != 0 && is_control(payload.front());
}

}  // namespace

bool looks_like_proto(std::string_view bytes) {
  constexpr size_t kSniffedBytes = 1024;
  if (bytes.size() < 2) return false;
  if (bytes[0] != kFirstFieldTag) return is_tag_after_name(bytes[0]);
  // Its length may be all that is left to go by.
  const auto length = static_cast<unsigned char>(bytes[1]);
  return (length < ' ' && std::isspace(length) == 0 && length != '\x1B') ||
         (length >= 0x80 && is_wrapper(bytes)) ||
         std::ranges::any_of(bytes.substr(0, kSniffedBytes), is_tag_after_name);
}

bool starts_as_module_proto(std::string_view bytes) {
  for (int i = 0; i < kMostWrappers && is_wrapper(bytes); ++i) bytes = first_payload(bytes);
  const std::string_view rest = first_payload(bytes);
  const auto after_name = std::ranges::find_if(rest, is_control);
  return after_name != rest.begin() && after_name != rest.end() && is_tag_after_name(*after_name);
}

ProtoParts unwrap_proto(std::string_view bytes) {
  if (bytes.empty()) throw Error("this protobuf is empty");
  if (bytes[0] != kFirstFieldTag && !is_tag_after_name(bytes[0])) {
    throw Error("this is no HloModuleProto, HloProto or HloSnapshot");
  }
  try {
    proto::Message(bytes).find(kWrappedField);
  } catch (const proto::TruncatedField&) {
    throw Error("this protobuf is cut off: it ends in the middle of a field");
  }
  ProtoParts parts{.module = bytes};
  for (int i = 0; i < kMostWrappers && is_wrapper(parts.module); ++i) {
    const proto::Message wrapper(parts.module);
    // Only the innermost wrapper counts. A snapshot has a result or a version under that number.
    const auto third = wrapper.find(kBufferAssignmentField);
    parts = {wrapper.bytes(kWrappedField),
             third && third->type == proto::Field::kBytes ? third->payload : ""};
  }
  if (is_wrapper(parts.module)) throw Error("this protobuf wraps its module in too many messages");
  return parts;
}

}  // namespace hlod
