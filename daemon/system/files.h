// Files and descriptors. Failures throw Error with the system's reason.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace hlod {

// Owns a file descriptor; -1 is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// Throws "<what>: <the text of errno>".
[[noreturn]] void throw_system_error(std::string_view what);

// `name` is for messages. Reading refuses more than limits::kFileBytes.
std::string read_all(int descriptor, std::string_view name);
std::string read_file(const std::string& path, std::string_view name);
inline std::string read_file(const std::string& path) { return read_file(path, path); }
void write_all(int descriptor, std::string_view bytes, std::string_view name);
void write_file(const std::string& path, std::string_view bytes);

std::string working_directory();
// The running program's own file.
std::string program_path();

}  // namespace hlod
