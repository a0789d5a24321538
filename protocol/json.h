// JSON values. nlohmann/json parses them. The value type and the writer are ours, for the times to
// compile a handler and to write a large reply: see docs/architecture.md.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace hlod {

// Written as `Json::Object{{"line", 3}, {"names", Json::Array{"a", "b"}}}`. Braces copy: give large
// parts to `set`. Members keep their order.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;
  // JSON that is written already, for a reply too long to build from values.
  struct Text {
    std::string text;
    bool operator==(const Text&) const = default;
  };

  Json();
  Json(std::nullptr_t) : Json() {}
  Json(bool value);
  Json(int64_t value);
  template <std::integral Integer>
  Json(Integer value) : Json(static_cast<int64_t>(value)) {}
  Json(double value);
  Json(std::string value);
  Json(std::string_view value);
  Json(const char* value);
  Json(Array value);
  Json(Object value);
  Json(Text value);
  Json(const std::vector<std::string>& values);
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  // Throws RpcError for what is not JSON, or is nested too deeply. A lone surrogate becomes U+FFFD.
  static Json parse(std::string_view text);
  // Bytes that are not UTF-8 become U+FFFD.
  std::string dump() const;
  std::string dump_indented() const;  // With a final line end.
  void dump_to(std::string& out) const;

  bool is_null() const { return value_.index() == 0; }
  // Null unless it is a T: bool, int64_t, double, std::string, Array or Object.
  template <typename T>
  const T* get_if() const {
    return std::get_if<T>(&value_);
  }
  template <typename T>
  T* get_if() {
    return std::get_if<T>(&value_);
  }

  // Null unless this is an object with that member.
  const Json* find(std::string_view key) const;
  Json* find(std::string_view key);
  // Adds or replaces a member, first making this an object if it is none.
  Json& set(std::string_view key, Json value);

  bool operator==(const Json& other) const;

 private:
  std::variant<std::monostate, bool, int64_t, double, std::string, Array, Object, Text> value_;
};

}  // namespace hlod
