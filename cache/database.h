// As much of SQLite as the store needs.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace hlod {

class DatabaseError : public std::runtime_error {
 public:
  DatabaseError(const std::string& message, bool damaged)
      : std::runtime_error(message), damaged_(damaged) {}
  // The fault is in the file's content, so that emptying it repairs it.
  bool damaged() const { return damaged_; }

 private:
  bool damaged_;
};

// Everything here throws DatabaseError. Closing the database rolls an open transaction back.
class Database {
 public:
  using Arguments = std::initializer_list<std::variant<int64_t, std::string_view>>;

  explicit Database(const std::string& path);

  void run_script(const char* statements);
  void run(const char* statement, Arguments arguments);
  // The first column of the first row, if there is one.
  std::optional<int64_t> number(const char* query, Arguments arguments = {});
  std::optional<std::string> bytes(const char* query, Arguments arguments);
  // Empties the file however damaged it is, under the locks that other processes respect.
  void reset();

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  // Null if there is no row.
  Statement first_row(const char* query, Arguments arguments);
  void check(int status) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace hlod
