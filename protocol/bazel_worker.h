// The messages of Bazel's persistent workers, in their JSON form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hlod {

struct WorkRequest {
  int64_t id = 0;  // Zero where Bazel does not multiplex.
  std::vector<std::string> arguments;
  std::string sandbox_directory;  // What relative paths start from, if not empty.
  bool cancel = false;            // Asks to give up the earlier request of this id.
};

struct WorkResponse {
  int64_t id = 0;
  int exit_code = 0;
  std::string output;
  bool was_cancelled = false;
};

std::string encode(const WorkResponse& response);

// Requests have no framing: one ends where its braces balance.
class WorkRequestReader {
 public:
  void feed(std::string_view bytes) { buffer_ += bytes; }
  // Throws RpcError for what is no request, after which the stream is of no more use.
  std::optional<WorkRequest> next();
  bool is_within_request() const { return depth_ > 0; }

 private:
  bool ends_request(char c);

  std::string buffer_;
  size_t start_ = 0, scanned_ = 0, depth_ = 0;
  bool in_string_ = false, is_escaped_ = false;
};

}  // namespace hlod
