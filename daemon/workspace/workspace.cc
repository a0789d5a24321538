#include "daemon/workspace/workspace.h"

#include <malloc.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "daemon/workspace/disk_copy.h"
#include "protocol/uri.h"
#include "support/error.h"
#include "support/io/files.h"
#include "support/io/paths.h"
#include "support/text_hash.h"

namespace hlod {
namespace {

constexpr size_t kBytesPerInstruction = 350, kBytesPerModule = 16'384;

std::string read_uri(const std::string& uri) {
  const std::optional<std::string> path = path_of_uri(uri);
  if (!path) throw Error("cannot read " + uri + ": give its text, or a file:// URI");
  return read_all(open_regular_file(*path, *path).get(), *path);
}

bool holds(OpenDocument& document, const FileContent& content) {
  const HloFile& file = document.file();
  if (content.format == ModuleFormat::kText) return file.text() == content.bytes;
  return !document.is_edited() && file.units().front()->proto_bytes() == content.bytes;
}

DocumentSummary summarize(const DocumentKey& key, OpenDocument& document) {
  const HloFile& file = document.file();
  DocumentSummary summary{
      .key = key, .uri = document.uri(), .version = document.version(), .work = file.work()};
  for (const auto& unit : file.units()) {
    summary.bytes += unit->bytes_held();
    summary.instructions += unit->module().instruction_count();
  }
  const size_t copies_of_text = document.owner() == OpenDocument::kBuild ? 2 : 1;
  summary.memory = copies_of_text * summary.bytes + kBytesPerInstruction * summary.instructions +
                   kBytesPerModule * file.units().size();
  return summary;
}

}  // namespace

bool is_on_disk(OpenDocument& document) {
  try {
    return holds(document, unpack_file(read_uri(document.uri())));
  } catch (const Error&) {
    return false;
  }
}

struct Workspace::Entry {
  // What a module from `module/open` was read as.
  struct Saved {
    int64_t version;
    size_t hash;
  };

  DocumentKey key;
  // These belong to whoever holds `in_use`, and to the workspace while there are no users.
  // A lease holds it across scopes, which clang cannot check.
  std::mutex in_use;
  std::unique_ptr<OpenDocument> document;
  std::optional<Saved> saved;
  WorkCounts counted;
  // These belong to the workspace's mutex.
  size_t users = 0;
  uint64_t last_use = 0;
  DocumentSummary summary;

  void hold(std::unique_ptr<OpenDocument> next, std::optional<Saved> next_saved = {}) {
    document = std::move(next);
    saved = next_saved;
    counted = {};
  }
};

class Workspace::Lease {
 public:
  Lease(Workspace& workspace, std::shared_ptr<Entry> entry)
      : workspace_(workspace), entry_(std::move(entry)) {
    entry_->in_use.lock();
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() { workspace_.release(*entry_); }

  Entry& entry() { return *entry_; }

 private:
  Workspace& workspace_;
  std::shared_ptr<Entry> entry_;
};

std::shared_ptr<Workspace::Lease> Workspace::lease(const DocumentKey& key, bool create) {
  MutexLock lock(mutex_);
  auto found = entries_.find(key);
  if (found == entries_.end()) {
    if (!create) return nullptr;
    found = entries_.emplace(key, std::make_shared<Entry>()).first;
    found->second->key = key;
  }
  std::shared_ptr<Entry> entry = found->second;
  ++entry->users;
  lock.unlock();
  return std::make_shared<Lease>(*this, std::move(entry));
}

void Workspace::release(Entry& entry) {
  MutexLock lock(mutex_);
  memory_ -= std::exchange(entry.summary.memory, 0);
  if (entry.document) {
    entry.summary = summarize(entry.key, *entry.document);
    entry.summary.is_unsaved = entry.key.owner != OpenDocument::kBuild &&
                               (!entry.saved || entry.saved->version != entry.summary.version);
    memory_ += entry.summary.memory;
    work_ += entry.summary.work;
    work_ -= std::exchange(entry.counted, entry.summary.work);
  }
  entry.last_use = ++clock_;
  if (--entry.users == 0 && !entry.document && !entry.saved) entries_.erase(entry.key);
  entry.in_use.unlock();
  std::vector<std::unique_ptr<OpenDocument>> dropped = drop_past_budget();
  lock.unlock();
  if (dropped.empty()) return;
  dropped.clear();
  malloc_trim(0);
}

// The document used last stays whatever its size, or each request would read it again.
std::vector<std::unique_ptr<OpenDocument>> Workspace::drop_past_budget() {
  if (memory_ <= memory_budget_) return {};
  std::vector<std::shared_ptr<Entry>> idle;
  for (const auto& [key, entry] : entries_) {
    if (entry->users == 0 && entry->document && !entry->summary.is_unsaved &&
        entry->last_use != clock_) {
      idle.push_back(entry);
    }
  }
  std::ranges::sort(idle, {}, &Entry::last_use);
  std::vector<std::unique_ptr<OpenDocument>> dropped;
  for (const std::shared_ptr<Entry>& entry : idle) {
    if (memory_ <= memory_budget_) break;
    memory_ -= std::exchange(entry->summary.memory, 0);
    dropped.push_back(std::move(entry->document));
    if (!entry->saved) entries_.erase(entry->key);
  }
  dropped_ += dropped.size();
  return dropped;
}

DocumentLock Workspace::open(const DocumentKey& key, Opening opening) {
  const std::shared_ptr<Lease> held = lease(key, /*create=*/true);
  Entry& entry = held->entry();
  OpenDocument* const old = entry.document.get();
  const int64_t version = opening.version.value_or(1 + (old           ? old->version()
                                                        : entry.saved ? entry.saved->version
                                                                      : 0));
  std::optional<Entry::Saved> saved;
  if (!opening.content) {
    std::string bytes = read_uri(opening.uri);
    saved = {version, TextHash()(bytes)};
    opening.content = unpack_file(std::move(bytes));
  }
  // New text may take the place of text that was never edited: whoever sent that still has it.
  const bool may_lose_work = old && (old->is_edited() || saved);
  if (may_lose_work && !opening.force && old->has_author_besides(opening.client) &&
      !holds(*old, *opening.content) && !is_on_disk(*old)) {
    throw Error(opening.uri +
                " has another client's unsaved edits: get them with module/text, or discard them "
                "with \"force\": true");
  }
  auto document =
      std::make_unique<OpenDocument>(opening.uri, key.owner, std::move(*opening.content), version);
  if (saved) {
    document->set_path(path_of_uri(opening.uri));
  } else {
    document->add_author(opening.client);
  }
  entry.hold(std::move(document), saved);
  return {held, entry.document.get()};
}

DocumentLock Workspace::find(const DocumentKey& key) {
  const std::shared_ptr<Lease> held = lease(key, /*create=*/false);
  if (!held) return nullptr;
  Entry& entry = held->entry();
  if (!entry.document && entry.saved) {
    const std::string& uri = entry.summary.uri;
    std::string bytes = read_uri(uri);
    if (TextHash()(bytes) != entry.saved->hash) {
      throw Error(uri + " was dropped to save memory and has since changed on disk: open it again");
    }
    entry.hold(std::make_unique<OpenDocument>(uri, key.owner, unpack_file(std::move(bytes)),
                                              entry.saved->version),
               entry.saved);
    entry.document->set_path(path_of_uri(uri));
  }
  return entry.document ? DocumentLock(held, entry.document.get()) : nullptr;
}

DocumentLock Workspace::load(const std::string& path, const std::string& name_in_messages) {
  const Descriptor file = open_regular_file(path, name_in_messages);
  const std::string real = real_path(path);
  const std::shared_ptr<Lease> held = lease({OpenDocument::kBuild, 0, real}, /*create=*/true);
  Entry& entry = held->entry();
  const auto start_from = [&](DiskCopy copy) {
    auto document = std::make_unique<OpenDocument>(file_uri(real), OpenDocument::kBuild,
                                                   unpack_file(copy.text()), 1);
    document->attachments().get<DiskCopy>(std::move(copy));
    entry.hold(std::move(document));
  };
  // Out of the entry meanwhile, so that a failure leaves nothing half updated behind.
  if (std::unique_ptr<OpenDocument> document = std::move(entry.document)) {
    auto& copy = document->attachments().get<DiskCopy>();
    const std::vector<TextEdit> edits = copy.refresh(file.get(), name_in_messages);
    if (edits.empty() ||
        (document->file().is_plainly(ModuleFormat::kText) && is_plain_text(copy.text()))) {
      if (!edits.empty()) document->apply(edits);
      entry.document = std::move(document);
    } else {
      start_from(std::move(copy));
    }
  } else {
    start_from(DiskCopy(read_all(file.get(), name_in_messages)));
  }
  return {held, entry.document.get()};
}

bool Workspace::is_awaited(const DocumentKey& key) const {
  const MutexLock lock(mutex_);
  const auto found = entries_.find(key);
  return found != entries_.end() && found->second->users > 1;
}

bool Workspace::close(const DocumentKey& key) {
  const std::shared_ptr<Lease> held = lease(key, /*create=*/false);
  if (held) held->entry().hold(nullptr);
  return held != nullptr;
}

std::vector<DocumentKey> Workspace::editor_documents(uint64_t client) const {
  const MutexLock lock(mutex_);
  std::vector<DocumentKey> keys;
  const auto end = entries_.lower_bound({OpenDocument::kEditor, client + 1, ""});
  for (auto at = entries_.lower_bound({OpenDocument::kEditor, client, ""}); at != end; ++at) {
    keys.push_back(at->first);
  }
  return keys;
}

Workspace::Summary Workspace::summary() const {
  const MutexLock lock(mutex_);
  Summary summary{
      .work = work_, .memory = memory_, .memory_budget = memory_budget_, .dropped = dropped_};
  for (const auto& [key, entry] : entries_) {
    const bool is_still_opening = entry->last_use == 0;
    if (!is_still_opening)
      summary.documents.emplace_back(entry->summary).is_in_use = entry->users > 0;
  }
  return summary;
}

size_t Workspace::unsaved_count() const {
  const MutexLock lock(mutex_);
  return std::ranges::count_if(entries_,
                               [](const auto& entry) { return entry.second->summary.is_unsaved; });
}

}  // namespace hlod
