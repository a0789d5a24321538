// Messages on a stream of bytes: `Content-Length: N`, an empty line, and N bytes.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "protocol/limits.h"

namespace hlod {

std::string frame_header(size_t body_size);

// Finds the messages however the stream splits or joins them. Reads go straight into its buffer.
class FrameReader {
 public:
  explicit FrameReader(size_t largest_body = limits::kMessageBytes) : largest_body_(largest_body) {}

  // Where to put more bytes, once `next` has no more. Never empty.
  std::span<char> space();
  void filled(size_t count) { end_ += count; }
  // The next whole body, valid until `space` is called. Throws RpcError for a bad header, after
  // which nothing more can be made of the stream.
  std::optional<std::string_view> next();
  bool is_between_messages() const { return begin_ == end_ && header_bytes_ == 0; }

 private:
  bool read_header();
  void read_header_line(std::string_view line);

  size_t largest_body_;
  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0, begin_ = 0, end_ = 0;
  size_t header_bytes_ = 0;
  std::optional<size_t> body_size_;
  bool in_body_ = false;
};

}  // namespace hlod
