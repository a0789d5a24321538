#include "cli/authoring/project.h"

#include <absl/strings/str_split.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/error.h"
#include "support/io/paths.h"
#include "support/io/process.h"

namespace hlod {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Editors keep their backups and locks in hidden files.
bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return !path.filename().string().starts_with('.') &&
         std::ranges::count(extensions, path.extension().string()) != 0;
}

Words files_in(const std::string& folder, std::initializer_list<std::string_view> extensions) {
  Words files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (has_extension(entry.path(), extensions)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words setting(const char* variable, Words otherwise = {}) {
  const char* value = std::getenv(variable);
  Words words =
      absl::StrSplit(std::string(value ? value : ""), absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  return words.empty() ? otherwise : words;
}

// Unoptimized, since that compiles far sooner and a pass spends its time in hlod.
Words compile_command(const std::string& folder, const std::string& output) {
  const Words cxx_files = files_in(folder, {".cc", ".cpp", ".cxx"}),
              c_files = files_in(folder, {".c"});
  if (cxx_files.empty() && c_files.empty()) throw Error("there is no C++ or C file in " + folder);
  if (!cxx_files.empty() && !c_files.empty())
    throw Error(folder + " has both C++ and C files: build it with CMake");
  const bool is_c = cxx_files.empty();
  Words words = is_c ? setting("CC", {"cc"}) : setting("CXX", {"c++"});
  append(words,
         {is_c ? "-std=c11" : "-std=c++20", "-Wall", "-shared", "-fPIC", "-fvisibility=hidden",
          "-Wl,--no-undefined", "-I", installation_prefix() + "/include"});
  append(words, setting(is_c ? "CFLAGS" : "CXXFLAGS"));
  append(words, is_c ? c_files : cxx_files);
  append(words, setting("LDFLAGS"));
  append(words, {"-o", output});
  return words;
}

// Standard output is for the library's path.
bool compiles(const Words& command) {
  return wait_for(spawn({.words = command, .descriptors = {{STDOUT_FILENO, STDERR_FILENO}}},
                        "cannot run the compiler '" + command[0] + "'"));
}

}  // namespace

Project::Project(const std::string& folder)
    : folder_(absolute_path(folder)), name_(fs::path(folder_).filename()) {}

bool Project::is_source(const std::string& path) const {
  return path == folder_ || (folder_of(path) == folder_ &&
                             has_extension(path, {".cc", ".cpp", ".cxx", ".c", ".h", ".hpp"}));
}

void Project::build() const {
  if (!fs::is_directory(folder_)) throw Error(folder_ + " is not a folder");
  const std::string draft = library_path() + ".draft" + std::to_string(getpid());
  const Words command = compile_command(folder_, draft);
  fs::create_directories(folder_of(draft));
  if (!compiles(command)) throw Error("'" + name_ + "' does not compile");
  fs::rename(draft, library_path());
}

}  // namespace hlod
