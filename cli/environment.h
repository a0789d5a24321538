// A command's files and streams: those of this process, a client of the daemon, or a Bazel action.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/core/diagnostic.h"
#include "support/attachments.h"

namespace hlod {

class HloFile;
class Store;
struct Place;

// What a piece of output is, which decides its stream and what may be done to it.
enum class Content : uint8_t {
  kText,     // A report, JSON or a page. Control characters are escaped.
  kData,     // Exact bytes, such as a patch. They are escaped only on a terminal.
  kModule,   // The same, and `-o` may name the FILE that it was made from.
  kStyled,   // Text that is printable but for our own colours.
  kMessage,  // Like kText, on standard error.
};

// Paths are as the user wrote them, and "-" is standard input. Failures throw Error.
// Several threads may read and load at once; one writes at a time.
class Environment {
 public:
  virtual ~Environment() = default;

  void out(std::string_view bytes, Content content = Content::kText);
  void err(std::string_view text) { out(text, Content::kMessage); }
  // Where those two end, once text is escaped.
  virtual void emit(Content content, std::string_view bytes) = 0;
  // To standard error. Unlike text, these can be remembered apart from the file's name.
  virtual void report(const std::string& path, const std::vector<BasicDiagnostic<Place>>& findings);
  // A progress line for someone at a terminal, which is no part of the output. Empty removes it.
  virtual void progress(std::string_view /*line*/) {}

  virtual std::string directory() const = 0;
  // The path to give to the system, whose own working directory may be another.
  // A command that needs this for more than its plugins is not cached.
  virtual std::string resolve(const std::string& path) const;
  // What the output calls the file.
  virtual std::string name_of(const std::string& path) const;
  // The same for a patch, whose tools take only paths below the directory, if the file is there.
  std::string name_in_patch(const std::string& path) const;

  virtual std::string standard_input() = 0;
  virtual std::string read(const std::string& path);
  // For `-o`: a command itself only calls `out`. Never leaves the file half written.
  virtual void write(const std::string& path, std::string_view bytes);
  // The file, parsed, for the caller alone until it lets go. The daemon keeps it for the next
  // command: undo what passes did to it, and do not hold two at once.
  virtual std::shared_ptr<HloFile> load(const std::string& path);
  // The same for a file's bytes that were read already.
  virtual std::shared_ptr<HloFile> parse(std::string text);

  // What outlives a command where the process does, such as loaded plugins.
  virtual Attachments& services() = 0;
  // Only a process of the user's own has one: the daemon and Bazel keep their own results.
  virtual Store* cache() { return nullptr; }
  // This run depends on something that no key of the cache covers.
  virtual void forbid_caching() {}
};

// The base of an environment that changes part of another.
class ForwardingEnvironment : public Environment {
 public:
  explicit ForwardingEnvironment(Environment& real) : real_(real) {}

  void emit(Content content, std::string_view bytes) override { real_.emit(content, bytes); }
  void progress(std::string_view line) override { real_.progress(line); }
  std::string directory() const override { return real_.directory(); }
  std::string standard_input() override { return read("-"); }
  std::string read(const std::string& path) override { return real_.read(path); }
  void write(const std::string& path, std::string_view bytes) override { real_.write(path, bytes); }
  std::shared_ptr<HloFile> parse(std::string text) override { return real_.parse(std::move(text)); }
  Attachments& services() override { return real_.services(); }
  Store* cache() override { return real_.cache(); }
  void forbid_caching() override { real_.forbid_caching(); }

 protected:
  Environment& real() const { return real_; }

 private:
  Environment& real_;
};

}  // namespace hlod
