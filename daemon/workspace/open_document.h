// A file that the daemon holds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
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

  OpenDocument(std::string uri, Owner owner, FileContent content, int64_t version)
      : uri_(std::move(uri)),
        owner_(owner),
        file_(std::move(content)),
        first_version_(version),
        version_(version) {}

  const std::string& uri() const { return uri_; }  // As the client spelled it.
  Owner owner() const { return owner_; }
  // The file that `module/open` read, if it was given no text.
  const std::optional<std::string>& path() const { return path_; }
  void set_path(std::optional<std::string> path) { path_ = std::move(path); }
  HloFile& file() { return file_; }
  int64_t version() const { return version_; }
  bool is_edited() const { return version_ != first_version_; }
  // Call after changing the file's text.
  void edited(int64_t version) { version_ = version; }
  // Applies sorted edits, such as those of a pass, as the next version.
  void apply(const std::vector<TextEdit>& edits) {
    file_.apply(edits);
    edited(version_ + 1);
  }
  // The authors are the clients that gave or changed the text. Two are as good as any number.
  void add_author(uint64_t client) {
    if (authors_.size() < 2) authors_.insert(client);
  }
  bool has_author_besides(uint64_t client) const {
    return authors_.size() > authors_.count(client);
  }
  Attachments& attachments() { return attachments_; }

 private:
  std::string uri_;
  Owner owner_;
  HloFile file_;
  std::optional<std::string> path_;
  int64_t first_version_, version_;
  std::set<uint64_t> authors_;
  Attachments attachments_;
};

// Sole use of a document, for as long as it is held. A thread holds one at a time.
using DocumentLock = std::shared_ptr<OpenDocument>;

}  // namespace hlod
