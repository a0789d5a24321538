#include "cache/database.h"

#include <sqlite3.h>

namespace hlod {
namespace {

constexpr int kBusyMilliseconds = 5000;

int bind(sqlite3_stmt* statement, int index, int64_t number) {
  return sqlite3_bind_int64(statement, index, number);
}

int bind(sqlite3_stmt* statement, int index, std::string_view bytes) {
  // A null pointer would bind NULL instead of an empty blob.
  return sqlite3_bind_blob64(statement, index, bytes.empty() ? "" : bytes.data(), bytes.size(),
                             SQLITE_STATIC);
}

}  // namespace

Database::Database(const std::string& path) : handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open(path.c_str(), &handle);
  handle_.reset(handle);
  check(status);
  check(sqlite3_busy_timeout(handle, kBusyMilliseconds));
}

void Database::run_script(const char* statements) {
  check(sqlite3_exec(handle_.get(), statements, nullptr, nullptr, nullptr));
}

void Database::run(const char* statement, Arguments arguments) { first_row(statement, arguments); }

std::optional<int64_t> Database::number(const char* query, Arguments arguments) {
  const Statement row = first_row(query, arguments);
  if (!row) return std::nullopt;
  return sqlite3_column_int64(row.get(), 0);
}

std::optional<std::string> Database::bytes(const char* query, Arguments arguments) {
  const Statement row = first_row(query, arguments);
  if (!row) return std::nullopt;
  const auto* data = static_cast<const char*>(sqlite3_column_blob(row.get(), 0));
  return data ? std::string(data, sqlite3_column_bytes(row.get(), 0)) : std::string();
}

void Database::reset() {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr);
  run_script("VACUUM");
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 0, nullptr);
}

Database::Statement Database::first_row(const char* query, Arguments arguments) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), query, -1, &prepared, nullptr));
  Statement statement(prepared, sqlite3_finalize);
  int index = 0;
  for (const auto& argument : arguments) {
    check(std::visit([&](auto value) { return bind(prepared, ++index, value); }, argument));
  }
  const int status = sqlite3_step(prepared);
  check(status);
  if (status != SQLITE_ROW) statement.reset();
  return statement;
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  // Our statements are right, so a plain error or a broken constraint means a damaged schema.
  const bool damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB ||
                       status == SQLITE_ERROR || status == SQLITE_CONSTRAINT;
  throw DatabaseError(sqlite3_errmsg(handle_.get()), damaged);
}

}  // namespace hlod
