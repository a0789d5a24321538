// `-o PATH`, for every command.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "cli/environment.h"
#include "support/mutex.h"

namespace hlod {

// Collects a command's standard output, and notes every file that the command uses so that the
// output replaces none of them. Only a module may replace the FILE that it was made from.
class OutputFile final : public ForwardingEnvironment {
 public:
  OutputFile(Environment& real, std::string path, std::string module_path);

  void protect(const std::string& input) const;
  bool replaces_module() const;
  bool is_empty() const { return bytes_.empty(); }
  // Writes the file. Throws UsageError if it is an input.
  void commit();

  void emit(Content content, std::string_view bytes) override;
  std::string resolve(const std::string& path) const override;
  std::string read(const std::string& path) override;
  std::shared_ptr<HloFile> load(const std::string& path) override;

 private:
  const std::string path_, module_path_;
  std::string bytes_;
  bool is_module_ = false;
  mutable Mutex mutex_;
  mutable std::set<std::string> inputs_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hlod
