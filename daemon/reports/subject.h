// What reports are made from: a module, and the files around it.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/reports/attribution.h"
#include "daemon/reports/plan_choice.h"
#include "daemon/workspace/unit.h"
#include "ir/core/remembered.h"
#include "protocol/json.h"

namespace hlod {

Json source_json(const SourceFrame& source);
std::string opcode_text(const Module& module, InstructionId id);  // As written, even if unknown.

// An instruction, as a report names it.
struct Site {
  std::string name, computation;
  size_t line = 0;  // In the file, from one.
  std::string op_name;
  std::optional<SourceFrame> source;

  Json json() const;
  std::string text() const;    // "copy.3 (line 12)"
  std::string origin() const;  // The op_name and "model.py:12", where it has them.
};

// The module has no errors that its reports depend on, and does not change while this lasts.
// Several reports may share one. Each part is made when it is first needed.
class Subject {
 public:
  // None if the file cannot be read.
  using Reader = std::function<std::optional<std::string>(const std::string& path)>;
  struct Files {
    std::optional<std::string> path;           // Of the module, to find XLA's dumps beside it.
    Reader read;                               // Those, and the user's Python. May be empty.
    std::optional<AssignmentText> assignment;  // In place of those dumps.
  };

  explicit Subject(Unit& unit, Files files = {});

  Unit& unit() const { return unit_; }
  const Module& module() const { return unit_.module(); }
  const ChosenPlan& plan();

  Attribution& attribution();
  size_t line_of(InstructionId id) const;
  std::string mention(InstructionId id) const;  // As Site::text.
  Site site_of(InstructionId id);
  // The Python on that line. Empty if its file cannot be read.
  std::string source_text(const std::optional<SourceFrame>& source);
  // For the notes of a row: its origin, and that Python.
  std::vector<std::string> notes_on(const Site& site);

 private:
  Unit& unit_;
  const Files files_;
  std::optional<ChosenPlan> plan_;
  std::optional<Attribution> attribution_;
  std::map<std::string, std::vector<std::string>> source_lines_;
};

// A result about the whole module, which the unit keeps until that changes: one for each type.
template <typename Result>
const Result& remembered(Unit& unit, auto make) {
  return unit.attachments().get<Remembered<Result>>(unit.module()).get(make);
}

}  // namespace hlod
