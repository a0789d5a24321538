// Writing files so that a reader finds the old one or the whole new one, whatever goes wrong.
#pragma once

#include <string>
#include <string_view>

namespace hlod {

// New contents for `path`, in a hidden file beside it until `commit`. A symbolic link is followed.
// A device, a pipe or an open descriptor such as /dev/stdout cannot be replaced, and is written at
// once. Failures throw Error.
class DraftFile {
 public:
  DraftFile(std::string path, std::string_view bytes);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  void commit();

 private:
  std::string path_, target_, draft_;
};

inline void replace_file(const std::string& path, std::string_view bytes) {
  DraftFile(path, bytes).commit();
}

}  // namespace hlod
