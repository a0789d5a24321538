// The world as a command sees it: this process, a client of the daemon, or a Bazel action.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"
#include "support/attachments.h"

namespace hlod {

class HloFile;
class Store;
struct Place;

// Paths are as the user wrote them, and "-" is standard input. Failures throw Error.
// Several threads may read and load at once; one writes at a time.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual void out(std::string_view bytes) = 0;
  virtual void err(std::string_view bytes) = 0;
  // To standard error. Unlike text, these can be remembered apart from the file's name.
  virtual void report(const std::string& path, const std::vector<BasicDiagnostic<Place>>& findings);
  // A passing line for someone at a terminal, which is no part of the output. Empty removes it.
  virtual void progress(std::string_view /*line*/) {}

  virtual std::string directory() const = 0;
  // The path to give to the system, whose own working directory may be another.
  // A command that needs this for more than its plugins is not cached.
  virtual std::string resolve(const std::string& path) const;
  // What the output calls the file.
  virtual std::string name_of(const std::string& path) const;

  virtual std::string standard_input() = 0;
  virtual std::string read(const std::string& path);
  // Never leaves the file half written.
  virtual void write(const std::string& path, std::string_view bytes);
  // The file, parsed, for the caller alone until it lets go. The daemon keeps it for the next
  // command: undo what passes did to it, and do not hold two at once.
  virtual std::shared_ptr<HloFile> load(const std::string& path);
  // The same for text that was read already.
  virtual std::shared_ptr<HloFile> parse(std::string text);

  // What outlives a command where the process does, such as loaded plugins.
  virtual Attachments& services() = 0;
  // Only a process of the user's own has one: the daemon and Bazel have memories of their own.
  virtual Store* cache() { return nullptr; }
};

}  // namespace hlod
