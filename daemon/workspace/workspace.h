// Every document of the process, within a budget of memory.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/workspace/open_document.h"
#include "support/mutex.h"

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
  DocumentKey key;
  std::string uri;
  int64_t version = 0;
  size_t bytes = 0, instructions = 0;
  size_t memory = 0;  // An estimate. Zero while it is dropped.
  bool is_unsaved = false;
  bool is_in_use = false;  // Now.
  WorkCounts work;
};

// Whether the file that its URI names holds its text.
bool is_on_disk(OpenDocument& document);

// Any thread may use it. Past the budget it drops the least recently used documents that can be
// read again from disk, and reads them again when they are next wanted.
class Workspace {
 public:
  explicit Workspace(size_t memory_budget) : memory_budget_(memory_budget) {}

  struct Opening {
    std::string uri;
    std::optional<FileContent> content;  // By default, that of the file that the URI names.
    std::optional<int64_t> version;      // By default, the one after that of the replaced document.
    uint64_t client = 0;
    bool force = false;
  };
  // Replaces any document under that key. Throws Error if that would lose what another client
  // wrote, unless it is forced.
  DocumentLock open(const DocumentKey& key, Opening opening);
  DocumentLock find(const DocumentKey& key);      // Null if it is not open.
  bool is_awaited(const DocumentKey& key) const;  // Whether someone waits for its holder.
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
  std::vector<std::unique_ptr<OpenDocument>> drop_past_budget()
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t memory_budget_;
  mutable Mutex mutex_;
  std::map<DocumentKey, std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);
  size_t memory_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t dropped_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t clock_ ABSL_GUARDED_BY(mutex_) = 0;
  WorkCounts work_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hlod
