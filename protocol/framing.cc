#include "protocol/framing.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "protocol/rpc_error.h"

namespace hlod {
namespace {

constexpr size_t kUsualCapacity = size_t{1} << 16;

[[noreturn]] void refuse(const std::string& reason) {
  throw RpcError(ErrorCode::kParseError, reason);
}

}  // namespace

std::string frame_header(size_t body_size) {
  return "Content-Length: " + std::to_string(body_size) + "\r\n\r\n";
}

std::span<char> FrameReader::space() {
  const size_t held = end_ - begin_;
  const size_t wanted = std::max(kUsualCapacity, in_body_ ? *body_size_ : 0);
  if (capacity_ != wanted) {
    // Left untouched, so that a length which the client only claims takes no memory.
    auto buffer = std::make_unique_for_overwrite<char[]>(wanted);
    std::copy_n(buffer_.get() + begin_, held, buffer.get());
    buffer_ = std::move(buffer);
    capacity_ = wanted;
  } else if (begin_ > 0) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, held);
  }
  begin_ = 0;
  end_ = held;
  return {buffer_.get() + end_, capacity_ - end_};
}

std::optional<std::string_view> FrameReader::next() {
  if (!read_header() || end_ - begin_ < *body_size_) return std::nullopt;
  const std::string_view body(buffer_.get() + begin_, *body_size_);
  begin_ += body.size();
  header_bytes_ = 0;
  body_size_.reset();
  in_body_ = false;
  return body;
}

bool FrameReader::read_header() {
  while (!in_body_) {
    const std::string_view held(buffer_.get() + begin_, end_ - begin_);
    if (held.starts_with('{') || held.starts_with('[')) {
      refuse("a message must follow a Content-Length header and an empty line");
    }
    const size_t length = std::min(held.find('\n'), held.size());
    if (header_bytes_ + length >= limits::kHeaderBytes) {
      refuse("the header is over the limit of " + std::to_string(limits::kHeaderBytes) + " bytes");
    }
    if (length == held.size()) return false;
    begin_ += length + 1;
    header_bytes_ += length + 1;
    read_header_line(held.substr(0, length));
  }
  return true;
}

void FrameReader::read_header_line(std::string_view line) {
  if (line.empty() || line == "\r") {
    if (!body_size_) refuse("the header has no Content-Length");
    in_body_ = true;
    return;
  }
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) refuse("a header line must read 'Name: value'");
  if (!absl::EqualsIgnoreCase({line.data(), colon}, "Content-Length")) return;
  const auto digits =
      absl::StripAsciiWhitespace({line.data() + colon + 1, line.size() - colon - 1});
  size_t size = SIZE_MAX;  // As it stays if the number is too large to hold.
  const char* end = digits.data() + digits.size();
  if (digits.empty() || std::from_chars(digits.data(), end, size).ptr != end) {
    refuse("Content-Length must be a number of bytes");
  }
  if (size > largest_body_) {
    throw RpcError(ErrorCode::kInvalidRequest,
                   "the message is over the limit of " + std::to_string(largest_body_) + " bytes");
  }
  if (std::exchange(body_size_, size).value_or(size) != size) {
    refuse("the header gives two different lengths");
  }
}

}  // namespace hlod
