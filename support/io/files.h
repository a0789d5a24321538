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
// Refuses a pipe or a device, which could block its reader for ever.
Descriptor open_regular_file(const std::string& path, std::string_view name);
size_t file_size(int descriptor, std::string_view name);
// Fills `bytes` from that offset of the file.
void read_at(int descriptor, size_t offset, std::string& bytes, std::string_view name);
// Moves standard input to a descriptor that child processes do not inherit.
Descriptor take_standard_input();
void write_all(int descriptor, std::string_view bytes, std::string_view name);
void write_file(const std::string& path, std::string_view bytes);

// A file that has no name in any folder, so no other user can reach it and none is left behind.
Descriptor anonymous_file(const std::string& label);

}  // namespace hlod
