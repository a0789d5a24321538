#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace hlod {

// An immutable value with shared ownership in one word, where std::shared_ptr takes two:
// a module holds several for each of its instructions.
template <typename T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T value) : box_(new Box{std::move(value)}) {}
  Shared(const Shared& other) : box_(other.box_) {
    if (box_) box_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Shared(Shared&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Shared() {
    if (box_ && box_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete box_;
  }

  explicit operator bool() const { return box_ != nullptr; }
  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }
  const T* get() const { return box_ ? &box_->value : nullptr; }
  // To change the value for this owner alone: it is copied if there are others, and made if there
  // is none.
  T& unshared() {
    if (!box_ || box_->owners.load(std::memory_order_acquire) > 1) {
      *this = Shared(box_ ? box_->value : T{});
    }
    return box_->value;
  }

 private:
  struct Box {
    T value;
    std::atomic<uint32_t> owners{1};
  };
  Box* box_ = nullptr;
};

}  // namespace hlod
