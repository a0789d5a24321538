// A second parse of an editor's buffer, for work that cannot pause to let an edit in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/workspace/open_document.h"

namespace hlod {

// It is made when first needed, and then follows the buffer's edits, so that its analyses stay
// incremental. One request uses it at a time.
class Replica {
 public:
  // What brings it up to date: the buffer's whole text, or the edits to apply one after another.
  struct Update {
    std::string uri;
    int64_t version = 0;
    std::optional<std::string> text;
    std::vector<TextEdit> edits;
  };

  // These need the buffer's lock.
  static const std::shared_ptr<Replica>& of(OpenDocument& buffer);
  void log(std::vector<TextEdit> edits);
  bool needs_text() const { return !is_logging_ || !document_; }
  Update take_update(const OpenDocument& buffer, std::optional<std::string> text);

  // This does not.
  OpenDocument& apply(Update update);

 private:
  bool is_logging_ = false;
  std::vector<TextEdit> log_;
  size_t log_bytes_ = 0;
  std::unique_ptr<OpenDocument> document_;
};

}  // namespace hlod
