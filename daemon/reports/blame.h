// `hlod blame`: which of XLA's passes made an instruction, and what each did to a module.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/aspects.h"
#include "daemon/reports/listing.h"
#include "daemon/workspace/hlo_file.h"
#include "daemon/workspace/pass_dumps.h"
#include "protocol/json.h"

namespace hlod {

// Takes the `file` of a dump. Throws Error.
using DumpLoader = std::function<std::shared_ptr<HloFile>(const std::string& file)>;

struct Blame {
  struct Event {
    PassDump dump;
    std::string name;             // Of the instruction, in that dump.
    std::vector<Change> changes;  // None where it first stands.
  };

  // None if it was there from the start.
  std::optional<std::string> created_by() const;
  Json json() const;
  Listing listing() const;

  std::string module, name, opcode;
  std::vector<Event> history;  // Oldest first, and never empty.
  bool is_original = false;
  std::optional<PassDump> removal;  // The first dump that lacks the name.
};

// Follows `name` back from the last dump that has it, if any does. Holds two dumps at a time.
std::optional<Blame> blame(const DumpedModule& module, const std::string& name,
                           const DumpLoader& load);

struct PassTrend {
  struct Step {
    PassDump dump;
    // Copies are those that the module has. Memory is our estimate of its temporaries.
    int64_t instructions = 0, copies = 0, copy_bytes = 0;
    std::optional<int64_t> temporary_bytes;
  };

  PassTrend(const DumpedModule& dumped, const DumpLoader& load);
  Json json() const;
  Section section() const;

  std::string module;
  std::vector<Step> steps;
};

}  // namespace hlod
