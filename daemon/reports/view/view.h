// `hlod view`: every report on some modules, as one page that loads nothing.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "daemon/reports/options.h"
#include "daemon/reports/subject.h"

namespace hlod {

// Keeps only what the page shows, so that one module at a time need be in memory.
class ViewPage {
 public:
  explicit ViewPage(std::string title) : title_(std::move(title)) {}

  void add(const std::string& file, Subject& subject, const ReportOptions& options);
  void add_broken(const std::string& file, const std::string& reason);
  std::string html() const;

 private:
  struct Entry {
    size_t instructions = 0;
    Json summary;
    std::string data;  // JSON, which the page parses when the module is chosen.
  };

  const std::string title_;
  std::vector<Entry> entries_;
};

}  // namespace hlod
