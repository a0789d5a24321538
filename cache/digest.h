// Content hashes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace hlod {

// 128 bits of XXH3: proof against accidents, not against an adversary.
struct Digest {
  std::array<char, 16> bytes{};

  std::string_view view() const { return {bytes.data(), bytes.size()}; }
  friend bool operator==(const Digest&, const Digest&) = default;
};

Digest digest_of(std::string_view bytes);
// None if the file cannot be read.
std::optional<Digest> digest_of_file(const std::string& path);

// The digest of a list of parts. Where one part ends and the next begins counts too.
class DigestBuilder {
 public:
  DigestBuilder& add(const Digest& part) {
    parts_ += part.view();
    return *this;
  }
  DigestBuilder& add(std::string_view part) { return add(digest_of(part)); }
  Digest finish() const { return digest_of(parts_); }

 private:
  std::string parts_;
};

}  // namespace hlod
