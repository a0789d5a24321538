#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "support/text_hash.h"

namespace hlod {

// Remembers what pieces of text parsed to: dumps repeat a few shapes and attributes endlessly.
// It starts afresh when full, so that days of editing do not grow it.
template <typename Value>
class TextCache {
 public:
  const Value* find(std::string_view text) const {
    const auto found = values_.find(text);
    return found == values_.end() ? nullptr : &found->second;
  }

  void insert(std::string_view text, Value value) {
    if (text.size() > kBudget / 2) return;
    bytes_ += text.size() + kBytesPerEntry;
    if (bytes_ > kBudget) {
      values_.clear();
      texts_.clear();
      bytes_ = text.size();
    }
    values_.emplace(texts_.emplace_back(text), std::move(value));
  }

 private:
  static constexpr size_t kBudget = size_t{4} << 20;
  static constexpr size_t kBytesPerEntry = 200;

  TextMap<std::string_view, Value> values_;
  std::deque<std::string> texts_;
  size_t bytes_ = 0;
};

}  // namespace hlod
