#include <absl/strings/ascii.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <optional>

#include "protocol/json.h"
#include "protocol/limits.h"
#include "protocol/rpc_error.h"
#include "support/unicode.h"

namespace hlod {
namespace {

// A module's text is one string of up to a gigabyte, which nlohmann/json would copy twice, a byte
// at a time. Such strings are decoded beforehand, and it sees "" in their place.
constexpr size_t kLongString = size_t{1} << 16;

struct LongString {
  size_t number;  // Among all the strings of the text, keys included.
  std::string value;
};

// The offset of the quote that ends the string which starts at `begin`.
size_t closing_quote(std::string_view text, size_t begin) {
  for (size_t quote = text.find('"', begin); quote != std::string_view::npos;
       quote = text.find('"', quote + 1)) {
    const size_t backslashes = quote - 1 - text.find_last_not_of('\\', quote - 1);
    if (backslashes % 2 == 0) return quote;
  }
  return std::string_view::npos;
}

bool has_control_character(std::string_view text) {
  constexpr size_t kBlock = 64;  // A fixed count lets the compiler use vectors.
  unsigned char found = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    for (size_t i = 0; i < kBlock; ++i) found |= static_cast<unsigned char>(text[i]) < ' ' ? 1 : 0;
  }
  for (const char c : text) found |= static_cast<unsigned char>(c) < ' ' ? 1 : 0;
  return found != 0;
}

// None for what is wrong or rare, as `\u` is: that is left to the library.
std::optional<std::string> unescape(std::string_view text) {
  constexpr std::string_view kEscapes = "n\"\\/rtbf", kMeanings = "\n\"\\/\r\t\b\f";
  if (has_control_character(text) || !is_utf8(text)) return std::nullopt;
  std::string value;
  value.reserve(text.size());
  for (size_t at = 0; (at = text.find('\\')) != std::string_view::npos;
       text.remove_prefix(at + 2)) {
    const size_t escape = kEscapes.find(text[at + 1]);
    if (escape == std::string_view::npos) return std::nullopt;
    value.append(text.data(), at).push_back(kMeanings[escape]);
  }
  value += text;
  return value;
}

// Returns the text without the strings that it adds to `lifted`.
std::string lift_long_strings(std::string_view text, std::vector<LongString>& lifted) {
  std::string rest;
  size_t copied = 0;
  for (size_t open = text.find('"'), number = 0; open != std::string_view::npos; ++number) {
    const size_t begin = open + 1, end = closing_quote(text, begin);
    if (end == std::string_view::npos) break;
    if (end - begin >= kLongString) {
      if (std::optional<std::string> value = unescape(text.substr(begin, end - begin))) {
        lifted.push_back({number, std::move(*value)});
        rest += text.substr(copied, begin - copied);
        copied = end;
      }
    }
    open = text.find('"', end + 1);
  }
  rest += text.substr(copied);
  return rest;
}

// Receives the events of nlohmann/json's parser.
class Builder {
 public:
  explicit Builder(std::vector<LongString> lifted) : lifted_(std::move(lifted)) {}
  Json take() { return std::move(root_); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) {
    return value <= INT64_MAX ? add(value) : add(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(next_string(value)); }
  static bool binary(nlohmann::json::binary_t& /*never in JSON text*/) { return false; }
  bool key(std::string& name) {
    open_.back().get_if<Json::Object>()->emplace_back(next_string(name), nullptr);
    return true;
  }
  bool start_object(size_t /*size*/) { return open(Json::Object()); }
  bool start_array(size_t /*size*/) { return open(Json::Array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  static bool parse_error(size_t /*offset*/, const std::string& /*token*/,
                          const nlohmann::json::exception& error) {
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find(' ') + 1);  // The library's name for the error.
    refuse(std::string(reason.substr(0, reason.find("; last read"))).substr(0, 200));
  }

 private:
  [[noreturn]] static void refuse(const std::string& reason) {
    throw RpcError(ErrorCode::kParseError, "invalid JSON: " + reason);
  }

  std::string next_string(std::string& parsed) {
    const size_t number = strings_++;
    const bool was_lifted = next_lifted_ < lifted_.size() && lifted_[next_lifted_].number == number;
    return std::move(was_lifted ? lifted_[next_lifted_++].value : parsed);
  }

  bool add(Json value) {
    if (++values_ > limits::kJsonValues) {
      refuse("it has more than " + std::to_string(limits::kJsonValues) + " values");
    }
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (auto* array = open_.back().get_if<Json::Array>()) {
      array->push_back(std::move(value));
    } else {
      open_.back().get_if<Json::Object>()->back().second = std::move(value);
    }
    return true;
  }

  bool open(Json container) {
    if (open_.size() == limits::kJsonNesting) {
      refuse("it is nested more than " + std::to_string(limits::kJsonNesting) + " deep");
    }
    open_.push_back(std::move(container));
    return true;
  }

  bool close() {
    Json container = std::move(open_.back());
    open_.pop_back();
    return add(std::move(container));
  }

  std::vector<LongString> lifted_;
  size_t next_lifted_ = 0, strings_ = 0, values_ = 0;
  std::vector<Json> open_;
  Json root_;
};

Json parse_strictly(std::string_view text) {
  std::vector<LongString> lifted;
  std::string rest;
  if (text.size() > kLongString) text = rest = lift_long_strings(text, lifted);
  Builder builder(std::move(lifted));
  nlohmann::json::sax_parse(text.data(), text.data() + text.size(), &builder);
  return builder.take();
}

// Whether `text` starts with the escape of a surrogate whose second digit is one of those.
bool is_surrogate_escape(std::string_view text, std::string_view digits) {
  return text.size() >= 6 && (text.starts_with("\\ud") || text.starts_with("\\uD")) &&
         digits.find(text[3]) != std::string_view::npos && absl::ascii_isxdigit(text[4]) &&
         absl::ascii_isxdigit(text[5]);
}

// An editor's buffer is UTF-16 and may hold half of a pair, which nlohmann/json refuses. U+FFFD
// takes its place, and as many columns. None if the text has no such half.
std::optional<std::string> without_lone_surrogates(std::string_view text) {
  constexpr std::string_view kHigh = "89abAB", kLow = "cdefCDEF";
  std::optional<std::string> repaired;
  const auto replace = [&](size_t at, std::string_view with) {
    if (!repaired) repaired = text;
    with.copy(repaired->data() + at, with.size());
  };
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (is_surrogate_escape(rest, kHigh) && is_surrogate_escape(rest.substr(6), kLow)) {
      at += 11;
    } else if (is_surrogate_escape(rest, kHigh) || is_surrogate_escape(rest, kLow)) {
      replace(at, "\\ufffd");
    } else if (rest[0] == '\\') {
      ++at;
    } else if (rest.size() >= 3 && rest[0] == '\xED' && (rest[1] & 0xE0) == 0xA0 &&
               (rest[2] & 0xC0) == 0x80) {
      replace(at, kReplacementCharacter);  // The same, written as if it were UTF-8.
    }
  }
  return repaired;
}

}  // namespace

Json Json::parse(std::string_view text) {
  try {
    return parse_strictly(text);
  } catch (const RpcError&) {
    const std::optional<std::string> repaired = without_lone_surrogates(text);
    if (!repaired) throw;
    return parse_strictly(*repaired);
  }
}

}  // namespace hlod
