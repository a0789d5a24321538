#include "daemon/workspace/replica.h"

#include <utility>

#include "support/check.h"

namespace hlod {
namespace {

// Past this, the next request starts from the text again.
constexpr size_t kLargestEditLog = size_t{16} << 20;

}  // namespace

const std::shared_ptr<Replica>& Replica::of(OpenDocument& buffer) {
  // Shared, since the buffer may be closed while a request runs.
  auto& replica = buffer.attachments().get<std::shared_ptr<Replica>>();
  if (!replica) replica = std::make_shared<Replica>();
  return replica;
}

void Replica::log(std::vector<TextEdit> edits) {
  if (!is_logging_) return;
  for (TextEdit& edit : edits) {
    log_bytes_ += sizeof edit + edit.text.size();
    log_.push_back(std::move(edit));
  }
  if (log_bytes_ <= kLargestEditLog) return;
  is_logging_ = false;
  log_.clear();
}

Replica::Update Replica::take_update(const OpenDocument& buffer, std::optional<std::string> text) {
  HLOD_DCHECK(text.has_value() == needs_text());
  is_logging_ = true;
  log_bytes_ = 0;
  return {buffer.uri(), buffer.version(), std::move(text), std::exchange(log_, {})};
}

OpenDocument& Replica::apply(Update update) {
  // Held here meanwhile, so that a failure leaves nothing half updated.
  std::unique_ptr<OpenDocument> document = std::move(document_);
  if (update.text) {
    document.reset();
    document = std::make_unique<OpenDocument>(update.uri, OpenDocument::kEditor,
                                              FileContent{std::move(*update.text)}, update.version);
  } else {
    for (const TextEdit& edit : update.edits) document->file().replace(edit.span, edit.text);
    document->edited(update.version);
  }
  document_ = std::move(document);
  return *document_;
}

}  // namespace hlod
