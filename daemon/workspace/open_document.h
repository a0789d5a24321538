// A file that the daemon holds.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "daemon/workspace/hlo_file.h"

namespace hlod {

class OpenDocument {
 public:
  enum Owner : uint8_t {
    kEditor,  // From didOpen. Only the editor changes it: send it edits to apply.
    kDaemon,  // From module/open.
    kBuild,   // What is on disk, for commands.
  };

  OpenDocument(std::string uri, Owner owner, std::string text, int64_t version)
      : uri_(std::move(uri)), owner_(owner), file_(std::move(text)), version_(version) {}

  const std::string& uri() const { return uri_; }  // As the client spelled it.
  Owner owner() const { return owner_; }
  HloFile& file() { return file_; }
  int64_t version() const { return version_; }
  // Call after changing the file's text.
  void edited(int64_t version) { version_ = version; }
  // Applies sorted edits, such as those of a pass, as the next version.
  void apply(const std::vector<TextEdit>& edits) {
    file_.apply(edits);
    edited(version_ + 1);
  }
  Attachments& attachments() { return attachments_; }

 private:
  std::string uri_;
  Owner owner_;
  HloFile file_;
  int64_t version_;
  Attachments attachments_;
};

// Sole use of a document, for as long as it is held. A thread holds one at a time.
using DocumentLock = std::shared_ptr<OpenDocument>;

}  // namespace hlod
