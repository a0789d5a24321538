#pragma once

#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>
#include <vector>

namespace hlod {

// State that a feature keeps with a module, a client or the process: at most one object of each
// type, made on first use and destroyed with its owner, last first.
class Attachments {
 public:
  Attachments() = default;
  Attachments(const Attachments&) = delete;
  Attachments& operator=(const Attachments&) = delete;
  ~Attachments() {
    while (!objects_.empty()) objects_.pop_back();
  }

  // Any thread may ask. The arguments are for T's constructor.
  template <typename T, typename... Arguments>
  T& get(Arguments&&... arguments) {
    const std::lock_guard lock(mutex_);
    for (const auto& [type, object] : objects_) {
      if (type == typeid(T)) return *static_cast<T*>(object.get());
    }
    auto object = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    objects_.emplace_back(typeid(T), object);
    return *object;
  }

 private:
  std::recursive_mutex mutex_;
  std::vector<std::pair<std::type_index, std::shared_ptr<void>>> objects_;
};

}  // namespace hlod
