#include "cache/store.h"

#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"

namespace hlod {
namespace {

// A new schema takes a new name, so that two versions of hlod can share a folder.
constexpr char kFileName[] = "results-1.sqlite";

// The rollback journal survives a killed process with no fsync. What a power cut may damage, the
// checksums catch. Uses have a table of their own so that a hit does not rewrite a large row.
constexpr char kSchema[] = R"(
  PRAGMA auto_vacuum = FULL;
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, checksum BLOB, value BLOB);
  CREATE TABLE IF NOT EXISTS uses (tick INTEGER PRIMARY KEY, key BLOB UNIQUE);
  CREATE TABLE IF NOT EXISTS counters (id INTEGER PRIMARY KEY, hits INTEGER, misses INTEGER);
  INSERT OR IGNORE INTO counters VALUES (0, 0, 0);
  PRAGMA user_version = 1;
  COMMIT;
)";

// Covers the key, so that a damaged index cannot lead to another key's value.
Digest checksum(const Digest& key, std::string_view value) {
  return DigestBuilder().add(key).add(value).finish();
}

std::optional<std::string> read_checked(Database& database, const Digest& key) {
  database.run_script("BEGIN");
  auto value = database.bytes("SELECT value FROM results WHERE key = ?", {key.view()});
  const auto stored = database.bytes("SELECT checksum FROM results WHERE key = ?", {key.view()});
  database.run_script("COMMIT");
  if (value && stored != checksum(key, *value).view()) {
    throw DatabaseError("an entry does not match its checksum", /*damaged=*/true);
  }
  return value;
}

void mark_used(Database& database, const Digest& key) {
  database.run("REPLACE INTO uses (key) VALUES (?)", {key.view()});
}

int64_t bytes_in_use(Database& database) {
  const auto pragma = [&](const char* query) { return database.number(query).value_or(0); };
  return (pragma("PRAGMA page_count") - pragma("PRAGMA freelist_count")) *
         pragma("PRAGMA page_size");
}

void evict_down_to(Database& database, int64_t capacity) {
  while (bytes_in_use(database) > capacity) {
    const auto oldest = database.number("SELECT tick FROM uses ORDER BY tick LIMIT 1");
    if (!oldest) return;
    database.run("DELETE FROM results WHERE key = (SELECT key FROM uses WHERE tick = ?)",
                 {*oldest});
    database.run("DELETE FROM uses WHERE tick = ?", {*oldest});
  }
}

}  // namespace

Store::Store(std::string folder, int64_t capacity, std::function<void(const std::string&)> warn)
    : folder_(std::move(folder)), capacity_(capacity), warn_(std::move(warn)) {}

std::string Store::path() const { return absl::StrCat(folder_, "/", kFileName); }

std::optional<std::string> Store::find(const Digest& key) {
  std::optional<std::string> value;
  attempt([&](Database& database) {
    value = read_checked(database, key);
    database.run_script("BEGIN IMMEDIATE");
    if (value) mark_used(database, key);
    database.run_script(value ? "UPDATE counters SET hits = hits + 1; COMMIT"
                              : "UPDATE counters SET misses = misses + 1; COMMIT");
  });
  return value;
}

void Store::insert(const Digest& key, std::string_view value) {
  if (value.size() > largest_value()) return;
  const Digest sum = checksum(key, value);
  attempt([&](Database& database) {
    database.run_script("BEGIN IMMEDIATE");
    database.run("REPLACE INTO results VALUES (?, ?, ?)", {key.view(), sum.view(), value});
    mark_used(database, key);
    evict_down_to(database, capacity_);
    database.run_script("COMMIT");
  });
}

std::optional<Store::Statistics> Store::statistics() {
  std::optional<Statistics> result;
  attempt([&](Database& database) {
    result = Statistics{.entries = database.number("SELECT count(*) FROM results").value_or(0),
                        .bytes = bytes_in_use(database),
                        .hits = database.number("SELECT hits FROM counters").value_or(0),
                        .misses = database.number("SELECT misses FROM counters").value_or(0)};
  });
  return result;
}

bool Store::clear() {
  const MutexLock lock(mutex_);
  database_.reset();
  try {
    if (std::filesystem::exists(path())) Database(path()).reset();
    return true;
  } catch (const std::runtime_error& error) {
    warn_once(absl::StrCat("cannot clear the cache ", path(), ": ", error.what()));
    return false;
  }
}

bool Store::attempt(const std::function<void(Database&)>& work) {
  MutexLock lock(mutex_);
  try {
    if (!database_) {
      std::error_code opening_reports_it;
      if (std::filesystem::create_directories(folder_, opening_reports_it)) {
        std::filesystem::permissions(folder_, std::filesystem::perms::owner_all,
                                     opening_reports_it);
      }
      database_.emplace(path()).run_script("PRAGMA synchronous = OFF");
    }
    // Asked each time: another process may have cleared the store.
    if (database_->number("PRAGMA user_version") == 0) database_->run_script(kSchema);
    work(*database_);
    return true;
  } catch (const DatabaseError& error) {
    database_.reset();
    warn_once(absl::StrCat(
        "the cache ", path(),
        error.damaged() ? " is damaged and starts afresh: " : " is not updated: ", error.what()));
    lock.unlock();
    if (error.damaged()) clear();
    return false;
  }
}

void Store::warn_once(const std::string& message) {
  if (warn_) std::exchange(warn_, nullptr)(message);
}

}  // namespace hlod
