#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <iterator>
#include <new>
#include <type_traits>
#include <utility>

namespace hlod {

// A list of plain values that holds up to `N` in place, with four bytes of overhead: an
// instruction has four lists, nearly all short. The size alone tells where the items are and how
// much room they have, so removing an item may move the others.
template <typename T, uint32_t N>
class SmallList {
  static_assert(std::is_trivially_copyable_v<T> && N * sizeof(T) >= sizeof(void*));

 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  SmallList() = default;
  SmallList(std::initializer_list<T> items) { assign(items.begin(), items.end()); }
  SmallList(const SmallList& other) { assign(other.begin(), other.end()); }
  SmallList(SmallList&& other) noexcept
      : size_(std::exchange(other.size_, 0)), storage_(other.storage_) {}
  SmallList& operator=(SmallList other) noexcept {
    std::swap(size_, other.size_);
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~SmallList() {
    if (size_ > N) std::free(spilled());
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return size_ > N ? spilled() : storage_.items.data(); }
  const T* data() const { return size_ > N ? spilled() : storage_.items.data(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }
  const T& front() const { return *begin(); }
  const T& back() const { return end()[-1]; }

  void push_back(T item) {
    set_size(size_ + 1);
    end()[-1] = item;
  }
  void pop_back() { set_size(size_ - 1); }
  void clear() { set_size(0); }
  void resize(size_t size) {
    const size_t kept = std::min<size_t>(size, size_);
    set_size(size);
    std::fill(begin() + kept, end(), T{});
  }
  template <typename Iterator>
  void assign(Iterator first, Iterator last) {
    set_size(std::distance(first, last));
    std::copy(first, last, begin());
  }
  void insert(const T* before, T item) {
    const ptrdiff_t place = before - begin();
    push_back(item);
    std::rotate(begin() + place, end() - 1, end());
  }
  void erase(T* first, T* last) { set_size(std::copy(last, end(), first) - begin()); }

  friend bool operator==(const SmallList& a, const SmallList& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  // As bytes, since a pointer would bring its alignment.
  using Address = std::array<std::byte, sizeof(void*)>;
  union Storage {
    Storage() : items() {}
    std::array<T, N> items;
    Address address;
  };

  T* spilled() const { return std::bit_cast<T*>(storage_.address); }

  // A spilled list has room for at least the next power of two.
  void set_size(uint32_t size) {
    if (size_ > N ? size <= N || size > std::bit_ceil(size_) : size > N) move_items(size);
    size_ = size;
  }

  [[gnu::noinline]] void move_items(uint32_t size) {
    T* const old = size_ > N ? spilled() : nullptr;
    if (size <= N) {
      storage_ = {};
      std::copy_n(old, size, storage_.items.begin());
      return std::free(old);
    }
    T* const room = static_cast<T*>(std::realloc(old, std::bit_ceil(size_t{size}) * sizeof(T)));
    if (room == nullptr) throw std::bad_alloc();
    if (old == nullptr) std::copy_n(storage_.items.begin(), size_, room);
    storage_.address = std::bit_cast<Address>(room);
  }

  uint32_t size_ = 0;
  Storage storage_;
};

}  // namespace hlod
