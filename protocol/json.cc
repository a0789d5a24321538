#include "protocol/json.h"

#include <array>
#include <charconv>
#include <cmath>

#include "support/unicode.h"

namespace hlod {
namespace {

constexpr std::array<bool, 256> kNeedsNoEscape = [] {
  std::array<bool, 256> table{};
  for (int c = ' '; c < 0x7F; ++c) table[c] = c != '"' && c != '\\';
  return table;
}();

// Writes the character that `text` starts with, and returns its length. JSON allows U+007F to
// U+009F unescaped, but a terminal would obey them.
size_t write_special(std::string_view text, std::string& out) {
  const size_t length = utf8_length(text);
  const auto code = static_cast<unsigned char>(text[text[0] == '\xC2' && length == 2 ? 1 : 0]);
  if (length == 0 || code >= 0xA0) {
    out += length > 0 ? text.substr(0, length) : kReplacementCharacter;
  } else if (code == '\n') {
    out += "\\n";
  } else if (code == '"' || code == '\\') {
    out += {'\\', text[0]};
  } else {
    constexpr std::string_view kDigits = "0123456789abcdef";
    out += {'\\', 'u', '0', '0', kDigits[code >> 4], kDigits[code & 15]};
  }
  return length > 0 ? length : 1;
}

void write_string(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    size_t plain = 0;
    while (plain < text.size() && kNeedsNoEscape[static_cast<unsigned char>(text[plain])]) ++plain;
    out.append(text.data(), plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(write_special(text, out));
  }
  out += '"';
}

template <typename Number>
void write_number(Number number, std::string& out) {
  std::array<char, 32> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

class Writer {
 public:
  Writer(std::string& out, bool indented) : out_(out), indented_(indented) {}

  void write(const Json& json) {
    if (const auto* text = json.get_if<std::string>()) {
      write_string(*text, out_);
    } else if (const auto* integer = json.get_if<int64_t>()) {
      write_number(*integer, out_);
    } else if (const auto* object = json.get_if<Json::Object>()) {
      write_list('{', *object, '}');
    } else if (const auto* array = json.get_if<Json::Array>()) {
      write_list('[', *array, ']');
    } else if (const auto* truth = json.get_if<bool>()) {
      out_ += *truth ? "true" : "false";
    } else if (const auto* real = json.get_if<double>(); real != nullptr && std::isfinite(*real)) {
      write_number(*real, out_);
    } else if (const auto* written = json.get_if<Json::Text>()) {
      out_ += written->text;
    } else {
      out_ += "null";
    }
  }

 private:
  void write(const Json::Object::value_type& member) {
    write_string(member.first, out_);
    out_ += indented_ ? ": " : ":";
    write(member.second);
  }

  template <typename List>
  void write_list(char open, const List& items, char close) {
    out_ += open;
    ++depth_;
    for (const auto& item : items) {
      if (&item != items.data()) out_ += ',';
      break_line();
      write(item);
    }
    --depth_;
    if (!items.empty()) break_line();
    out_ += close;
  }

  void break_line() {
    if (indented_) out_.append(1, '\n').append(2 * depth_, ' ');
  }

  std::string& out_;
  bool indented_;
  size_t depth_ = 0;
};

}  // namespace

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(int64_t value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(Array value) : value_(std::move(value)) {}
Json::Json(Object value) : value_(std::move(value)) {}
Json::Json(Text value) : value_(std::move(value)) {}
Json::Json(const std::vector<std::string>& values) : value_(Array(values.begin(), values.end())) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_ = std::move(other.value_);
  return *this;
}

bool Json::operator==(const Json& other) const { return value_ == other.value_; }

void Json::dump_to(std::string& out) const { Writer(out, /*indented=*/false).write(*this); }

std::string Json::dump() const {
  std::string out;
  dump_to(out);
  return out;
}

std::string Json::dump_indented() const {
  std::string out;
  Writer(out, /*indented=*/true).write(*this);
  out += '\n';
  return out;
}

const Json* Json::find(std::string_view key) const {
  if (const auto* object = get_if<Object>()) {
    for (const auto& [name, value] : *object) {
      if (name == key) return &value;
    }
  }
  return nullptr;
}

Json* Json::find(std::string_view key) { return const_cast<Json*>(std::as_const(*this).find(key)); }

Json& Json::set(std::string_view key, Json value) {
  if (get_if<Object>() == nullptr) value_ = Object();
  if (Json* old = find(key)) {
    *old = std::move(value);
  } else {
    get_if<Object>()->emplace_back(key, std::move(value));
  }
  return *this;
}

}  // namespace hlod
