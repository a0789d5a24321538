// Remembered results on disk, shared between processes and threads.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cache/database.h"
#include "cache/digest.h"
#include "support/mutex.h"

namespace hlod {

// What `find` returns is what `insert` was given for that key, whatever happens to the file. A
// store that is damaged, full or read-only forgets, and warns once.
class Store {
 public:
  struct Statistics {
    int64_t entries = 0, bytes = 0, hits = 0, misses = 0;
  };

  // Past `capacity` bytes, the least recently used entries go.
  Store(std::string folder, int64_t capacity, std::function<void(const std::string&)> warn);

  std::optional<std::string> find(const Digest& key);
  void insert(const Digest& key, std::string_view value);
  // A larger one would push out much of the rest, and is not kept.
  size_t largest_value() const { return capacity_ / 16; }

  // These two fail, after the warning, if the store cannot be used.
  std::optional<Statistics> statistics();
  bool clear();

  std::string path() const;
  int64_t capacity() const { return capacity_; }

 private:
  // Runs `work` on the open database, and says whether it came to its end.
  bool attempt(const std::function<void(Database&)>& work);
  void warn_once(const std::string& message) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string folder_;
  const int64_t capacity_;
  std::function<void(const std::string&)> warn_ ABSL_GUARDED_BY(mutex_);
  Mutex mutex_;
  std::optional<Database> database_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hlod
