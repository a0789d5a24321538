#pragma once

#include <functional>
#include <list>
#include <memory>

#include "daemon/workspace/open_document.h"

namespace hlod {

// For as long as it lives, calls back when an editor's buffer is edited, replaced or closed. The
// callback runs under the document's lock, on the thread that made the change.
class EditWatch {
 public:
  EditWatch(OpenDocument& buffer, std::function<void()> on_edit);  // Under the buffer's lock.
  EditWatch(const EditWatch&) = delete;
  EditWatch& operator=(const EditWatch&) = delete;
  ~EditWatch();

  static void notify(OpenDocument& buffer);

 private:
  struct Callbacks;
  struct Attachment;

  std::shared_ptr<Callbacks> callbacks_;
  std::list<std::function<void()>>::iterator place_;
};

}  // namespace hlod
