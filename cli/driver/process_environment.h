#pragma once

#include "cli/environment.h"
#include "support/mutex.h"

namespace hlod {

// This process's own directory and streams.
class ProcessEnvironment final : public Environment {
 public:
  void emit(Content content, std::string_view bytes) override;
  void progress(std::string_view line) override;
  std::string directory() const override;
  std::string standard_input() override;
  std::shared_ptr<HloFile> parse(std::string text) override;
  Attachments& services() override { return services_; }
  Store* cache() override;

 private:
  Attachments services_;
  bool shows_progress_ = false;
  Mutex mutex_;
  // Kept so that the end of the process disposes of it, which is far quicker than its destructor.
  std::shared_ptr<HloFile> last_loaded_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hlod
