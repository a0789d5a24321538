// What a command read and printed, recorded so that the cache can replay it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/findings.h"
#include "support/record.h"

namespace hlod {

// Passes everything on to another environment, and records it. For one thread.
class Recorder final : public ForwardingEnvironment {
 public:
  // The key covers `keyed`, and the `input` that was read from `path`. Recording ends at `limit`
  // bytes.
  Recorder(Environment& real, std::string path, std::string input, Dependencies keyed,
           size_t limit);

  // None if the run went past the limit, or did what a transcript cannot show.
  std::optional<std::string> transcript() const;

  void emit(Content content, std::string_view bytes) override;
  void report(const std::string& path, const std::vector<Finding>& findings) override;
  void write(const std::string& path, std::string_view bytes) override;
  std::string directory() const override;
  std::string resolve(const std::string& path) const override;
  std::string name_of(const std::string& path) const override;
  std::string read(const std::string& path) override;
  void forbid_caching() override { is_complete_ = false; }

 private:
  const std::string path_;
  std::optional<std::string> input_;
  const Dependencies keyed_;
  const size_t limit_;
  RecordWriter reads_, effects_;
  mutable bool is_complete_ = true;
};

// Does nothing and returns false if another file that the run read has changed. `path` is FILE.
bool replay(std::string_view transcript, const std::string& path, Environment& environment);

}  // namespace hlod
