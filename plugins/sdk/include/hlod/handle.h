// What all the C++ wrappers share.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "hlod/abi.h"

namespace hlod::sdk {

// Unwinds a pass once its run has failed. hlod already knows the cause.
struct RunFailed {};

// A view of a vector or of a braced list. As a parameter, it takes either.
template <typename T>
class Span {
 public:
  Span() = default;
  explicit Span(const T* data, size_t size) : data_(data), size_(size) {}
  Span(std::initializer_list<T> list) : Span(std::data(list), list.size()) {}
  Span(const std::vector<T>& list) : Span(list.data(), list.size()) {}
  operator std::vector<T>() const { return std::vector<T>(begin(), end()); }

  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](size_t i) const { return data_[i]; }

  friend bool operator==(Span a, Span b) {
    if (a.size() != b.size()) return false;
    for (size_t i = 0; i < a.size(); ++i) {
      if (a[i] != b[i]) return false;
    }
    return true;
  }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

using Ints = std::vector<int64_t>;
using IntSpan = Span<int64_t>;

// Names something that hlod owns, for the length of one run. Cheap to copy; false if it is none.
class Handle {
 public:
  Handle() = default;
  Handle(hlod_run* run, uint64_t handle) : run_(run), handle_(handle) {}

  explicit operator bool() const { return handle_ != 0; }
  // Small, and unique among things of its kind during the run.
  uint32_t id() const { return static_cast<uint32_t>(handle_); }
  // For calling the C API directly.
  hlod_run* run() const { return run_; }
  uint64_t handle() const { return handle_; }

 protected:
  const hlod_api& api() const {
    if (!run_) throw "used an empty handle";
    return *run_->api;
  }
  void check() const {
    if (run_->failed) throw RunFailed{};
  }
  template <typename T>
  T checked(T result) const {
    check();
    return result;
  }
  template <typename T>
  T wrap(uint64_t handle) const {
    return T(run_, checked(handle));
  }
  template <typename T>
  std::vector<T> wrap_all(hlod_handles handles) const {
    std::vector<T> all(checked(handles).size);
    for (size_t i = 0; i < handles.size; ++i) all[i] = T(run_, handles.data[i]);
    return all;
  }
  std::string copy(hlod_text text) const {
    return checked(text).data ? std::string(text.data, text.size) : std::string();
  }
  Ints copy(hlod_ints ints) const { return IntSpan(checked(ints).data, ints.size); }

  hlod_run* run_ = nullptr;
  uint64_t handle_ = 0;
};

// A value for each instruction or computation, by its id.
template <typename Value>
class Table {
 public:
  Value& operator[](const Handle& key) {
    const size_t page = key.id() / kPageSize;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (pages_[page].empty()) pages_[page].resize(kPageSize);
    return pages_[page][key.id() % kPageSize].value;
  }

 private:
  struct Slot {  // Keeps std::vector<bool> away.
    Value value{};
  };
  // In pages, so that a run that visits little of a large module costs little.
  static constexpr size_t kPageSize = 256;
  std::vector<std::vector<Slot>> pages_;
};

namespace detail {

inline hlod_text raw(std::string_view text) { return {text.data(), text.size()}; }
inline hlod_ints raw(IntSpan ints) { return {ints.begin(), ints.size()}; }

// The bare handles of a list of wrappers.
class RawHandles {
 public:
  template <typename T>
  explicit RawHandles(Span<T> list)
      : size_(list.size()), data_(size_ <= kInline ? inline_ : new uint64_t[size_]) {
    for (size_t i = 0; i < size_; ++i) data_[i] = list[i].handle();
  }
  RawHandles(const RawHandles&) = delete;
  RawHandles& operator=(const RawHandles&) = delete;
  ~RawHandles() {
    if (data_ != inline_) delete[] data_;
  }
  operator hlod_handles() const { return {data_, size_}; }

 private:
  static constexpr size_t kInline = 4;
  uint64_t inline_[kInline] = {};
  size_t size_;
  uint64_t* data_;
};

}  // namespace detail
}  // namespace hlod::sdk
