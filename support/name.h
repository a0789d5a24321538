#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace hlod {

// An instruction's name, in twelve bytes. The parser lets it point into the text that was opened,
// which outlives the module. A copy owns its characters, and so may go anywhere.
class Name {
 public:
  Name() = default;
  explicit Name(std::string_view text) : size_(text.size()), is_owner_(!text.empty()) {
    if (is_owner_) point_to(std::copy(text.begin(), text.end(), new char[size_]) - size_);
  }
  static Name borrowed(std::string_view text) {
    Name name;
    name.point_to(text.data());
    name.size_ = text.size();
    return name;
  }

  Name(const Name& other) : Name(other.view()) {}
  Name(Name&& other) noexcept
      : address_(other.address_), size_(other.size_), is_owner_(other.is_owner_) {
    other.size_ = other.is_owner_ = 0;
  }
  Name& operator=(Name other) noexcept {
    std::destroy_at(this);
    return *std::construct_at(this, std::move(other));
  }
  Name& operator=(std::string_view text) { return *this = Name(text); }
  ~Name() {
    if (is_owner_) delete[] view().data();
  }

  operator std::string_view() const { return view(); }  // NOLINT(google-explicit-constructor)
  std::string_view view() const { return {std::bit_cast<const char*>(address_), size_}; }
  std::string str() const { return std::string(view()); }
  bool empty() const { return size_ == 0; }

  bool operator==(const std::convertible_to<std::string_view> auto& text) const {
    return view() == std::string_view(text);
  }
  friend std::string operator+(std::string text, const Name& name) { return text += name.view(); }
  friend std::string operator+(const Name& name, std::string_view text) {
    return name.str() += text;
  }

 private:
  // As bytes, since a pointer would bring its alignment.
  using Address = std::array<std::byte, sizeof(void*)>;
  void point_to(const char* text) { address_ = std::bit_cast<Address>(text); }

  Address address_{};
  uint32_t size_ : 31 = 0;
  uint32_t is_owner_ : 1 = 0;
};

}  // namespace hlod
