// What reports are made from: a module, and the files around it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "daemon/reports/attribution.h"
#include "daemon/reports/plan_choice.h"
#include "daemon/workspace/unit.h"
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

enum class Packing : uint8_t { kNeeded, kNotNeeded };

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
  const ChosenPlan& plan(Packing packing = Packing::kNeeded);
  const MemoryPeak& peak();  // Of that plan.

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
  std::optional<MemoryPeak> xla_peak_;
  std::optional<Attribution> attribution_;
  std::map<std::string, std::vector<std::string>> source_lines_;
};

// An analysis that follows the module's changes. The unit keeps the one that assumes no trip count,
// and the one for the count that was assumed last.
template <typename Analysis>
std::shared_ptr<Analysis> kept(Unit& unit, std::optional<int64_t> assumed_trips) {
  struct Slots {
    std::shared_ptr<Analysis> plain, assuming;
    std::optional<int64_t> trips;
  };
  Slots& slots = unit.attachments().get<Slots>();
  if (assumed_trips && std::exchange(slots.trips, assumed_trips) != assumed_trips) {
    slots.assuming.reset();
  }
  std::shared_ptr<Analysis>& slot = assumed_trips ? slots.assuming : slots.plain;
  if (!slot) slot = std::make_shared<Analysis>(unit.module(), assumed_trips);
  return slot;
}

}  // namespace hlod
