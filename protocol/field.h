#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/json.h"

namespace hlod {

// Reads JSON that someone else wrote: `params["position"]["line"].index()`. What is missing or of
// the wrong type throws an RpcError that names it. It refers to the JSON and to the keys.
class Field {
 public:
  explicit Field(const Json& value, std::string_view name = "params")
      : value_(&value), name_(name) {}

  // False if missing or null. Every member of such a field is missing too.
  explicit operator bool() const { return !value_->is_null(); }
  Field operator[](std::string_view key) const;

  const Json& json() const { return *value_; }
  const std::string& string() const;
  int64_t integer() const;
  size_t index() const;  // An integer that is not negative.
  bool boolean() const;
  bool boolean_or(bool absent) const { return *this ? boolean() : absent; }
  std::vector<Field> items() const;
  std::vector<std::string> strings() const;

  // Throws "'name' must be <expectation>".
  [[noreturn]] void refuse(std::string_view expectation) const;

 private:
  template <typename T>
  const T& as(std::string_view expectation) const;

  const Json* value_;
  std::string_view name_;
};

}  // namespace hlod
