// Every document of the process, within a budget of memory.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "daemon/workspace/open_document.h"

namespace hlod {

// The same file may be open three times over, and none of its owners sees another's text.
struct DocumentKey {
  OpenDocument::Owner owner = OpenDocument::kDaemon;
  uint64_t client = 0;  // For kEditor.
  std::string name;     // The URI, percent-decoded.
  friend auto operator<=>(const DocumentKey&, const DocumentKey&) = default;
};

// A document as of its last use.
struct DocumentSummary {
  std::string uri;
  OpenDocument::Owner owner = OpenDocument::kDaemon;
  int64_t version = 0;
  size_t bytes = 0, instructions = 0;
  size_t memory = 0;  // An estimate. Zero while it is dropped.
  bool is_unsaved = false;
  WorkCounts work;
};

// Any thread may use it. Past the budget it drops the least recently used documents that can be
// read again from disk, and reads them again when they are next wanted.
class Workspace {
 public:
  explicit Workspace(size_t memory_budget) : memory_budget_(memory_budget) {}

  // Opens a text, or without one the file that the URI names, in place of any under that key.
  // The version is by default the next after that one's.
  DocumentLock open(const DocumentKey& key, const std::string& uri, std::optional<std::string> text,
                    std::optional<int64_t> version = {});
  DocumentLock find(const DocumentKey& key);  // Null if it is not open.
  // The file as it is on disk now. What has changed since the last call is applied as edits.
  DocumentLock load(const std::string& path, const std::string& name_in_messages);
  bool close(const DocumentKey& key);
  std::vector<DocumentKey> editor_documents(uint64_t client) const;

  struct Summary {
    std::vector<DocumentSummary> documents;
    WorkCounts work;  // Of closed documents too.
    size_t memory = 0, memory_budget = 0, dropped = 0;
  };
  Summary summary() const;  // Waits for no document.
  size_t unsaved_count() const;

 private:
  struct Entry;
  class Lease;

  std::shared_ptr<Lease> lease(const DocumentKey& key, bool create);
  void release(Entry& entry);
  std::vector<std::unique_ptr<OpenDocument>> drop_past_budget();

  const size_t memory_budget_;
  mutable std::mutex mutex_;
  std::map<DocumentKey, std::shared_ptr<Entry>> entries_;
  size_t memory_ = 0, dropped_ = 0;
  uint64_t clock_ = 0;
  WorkCounts work_;
};

}  // namespace hlod
