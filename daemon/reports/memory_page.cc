#include "daemon/reports/memory_page.h"

#include <absl/strings/str_replace.h>

#include "daemon/reports/listing.h"
#include "daemon/reports/report.h"

namespace hlod {
namespace {

#include "memory_page.inc"  // kPage: the text of page.html

}  // namespace

std::string memory_page(const Unit& unit, const MemoryPlan& plan) {
  // Allocations are stacked into one range of addresses, the temporaries at the bottom.
  std::vector<int64_t> bases(plan.allocations.size());
  int64_t top = 0;
  for (const bool arenas : {true, false}) {
    for (size_t i = 0; i < plan.allocations.size(); ++i) {
      if (plan.allocations[i].is_arena != arenas) continue;
      bases[i] = std::exchange(top, add_bytes(top, plan.allocations[i].bytes));
    }
  }
  Json::Array lifetimes, steps;
  for (const PlannedBuffer& buffer : plan.buffers) {
    for (const Lifetime& lifetime : buffer.lifetimes) {
      const Json described = describe_value(unit, lifetime.value);
      const Field value(described);
      lifetimes.emplace_back(Json::Array{
          lifetime.begin, lifetime.end, bases[buffer.allocation] + buffer.offset, buffer.bytes,
          kind_of(plan.allocations[buffer.allocation]), value["value"].json(),
          value["shape"].json(), value["line"].json(), origin_text(value)});
    }
  }
  for (const InstructionId id : plan.steps) steps.emplace_back(unit.module()[id].name);
  Json data = memory_report(unit, plan, false);
  data.set("lifetimes", std::move(lifetimes));
  data.set("step_names", std::move(steps));
  // Without `<`, nothing in the data can end its script element.
  return absl::StrReplaceAll(kPage,
                             {{"@DATA@", absl::StrReplaceAll(data.dump(), {{"<", "\\u003c"}})}});
}

}  // namespace hlod
