#include "cache/digest.h"

#include <xxhash.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

namespace hlod {
namespace {

Digest to_digest(XXH128_hash_t hash) {
  Digest digest;
  static_assert(sizeof hash == sizeof digest.bytes);
  std::memcpy(digest.bytes.data(), &hash, sizeof hash);
  return digest;
}

}  // namespace

Digest digest_of(std::string_view bytes) {
  return to_digest(XXH3_128bits(bytes.data(), bytes.size()));
}

// Reads rather than maps: a linker may truncate the file meanwhile.
std::optional<Digest> digest_of_file(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(),
                                                                              XXH3_freeState);
  if (!file || !state) return std::nullopt;
  XXH3_128bits_reset(state.get());
  std::vector<char> block(size_t{64} << 10);
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    XXH3_128bits_update(state.get(), block.data(), count);
  }
  if (std::ferror(file.get())) return std::nullopt;
  return to_digest(XXH3_128bits_digest(state.get()));
}

}  // namespace hlod
