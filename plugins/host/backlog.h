// What each pass has not yet seen of a module, so that its next run can be incremental.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// For one version of one pass with one set of options.
class Backlog {
 public:
  explicit Backlog(const Module& module) : module_(module) {}

  const ChangeSet& current();
  // Forgets all that has happened up to now but `changes`.
  void reset(ChangeSet changes = {});

  // The backlog by names, which outlast the reparse that applying a pass's edits causes. None if
  // something in it has no name to go by.
  struct Bookmark {
    struct Name {
      std::string computation, instruction;
    };
    std::vector<Name> instructions, users_changed;
    std::vector<std::string> computations, callers_changed;
    bool header = false;
  };
  std::optional<Bookmark> bookmark();
  void reset(const Bookmark& bookmark);

 private:
  const Module& module_;
  ChangeSet held_{.everything = true};
  std::optional<ChangeFeed> feed_;  // None while everything is held.
};

// A module's backlogs. Each makes edits a little slower, so only the recently used are kept.
class Backlogs {
 public:
  explicit Backlogs(const Module& module) : module_(module) {}

  std::shared_ptr<Backlog> of(const std::string& key);

 private:
  const Module& module_;
  std::vector<std::pair<std::string, std::shared_ptr<Backlog>>> by_last_use_;
};

}  // namespace hlod
