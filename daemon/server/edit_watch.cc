#include "daemon/server/edit_watch.h"

#include <utility>

#include "support/mutex.h"

namespace hlod {

struct EditWatch::Callbacks {
  void call_all() {
    const MutexLock lock(mutex);
    for (const std::function<void()>& callback : list) callback();
  }

  Mutex mutex;
  std::list<std::function<void()>> list ABSL_GUARDED_BY(mutex);
};

struct EditWatch::Attachment {
  ~Attachment() { callbacks->call_all(); }

  std::shared_ptr<Callbacks> callbacks = std::make_shared<Callbacks>();
};

EditWatch::EditWatch(OpenDocument& buffer, std::function<void()> on_edit)
    : callbacks_(buffer.attachments().get<Attachment>().callbacks) {
  const MutexLock lock(callbacks_->mutex);
  place_ = callbacks_->list.insert(callbacks_->list.end(), std::move(on_edit));
}

EditWatch::~EditWatch() {
  const MutexLock lock(callbacks_->mutex);
  callbacks_->list.erase(place_);
}

void EditWatch::notify(OpenDocument& buffer) {
  buffer.attachments().get<Attachment>().callbacks->call_all();
}

}  // namespace hlod
