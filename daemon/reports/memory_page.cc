#include "daemon/reports/memory_page.h"

#include <absl/strings/str_replace.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "daemon/reports/listing.h"
#include "daemon/reports/values.h"

namespace hlod {
namespace {

constexpr char kMemoryTemplate[] =
#include "reports/memory_page.html.inc"
    ;

// The device's allocations are stacked into one range of addresses, the temporaries at the bottom.
std::vector<int64_t> base_addresses(const MemoryPlan& plan) {
  std::vector<int64_t> bases(plan.allocations.size());
  int64_t top = 0;
  for (const bool arenas : {true, false}) {
    for (size_t i = 0; i < plan.allocations.size(); ++i) {
      if (plan.allocations[i].is_arena != arenas ||
          is_host_memory(plan.allocations[i].memory_space))
        continue;
      bases[i] = std::exchange(top, add_bytes(top, plan.allocations[i].bytes));
    }
  }
  return bases;
}

Json lifetime_rows(Subject& subject, const MemoryPlan& plan) {
  const std::vector<int64_t> bases = base_addresses(plan);
  Json::Array rows;
  for (const PlannedBuffer& buffer : plan.buffers) {
    const Allocation& allocation = plan.allocations[buffer.allocation];
    if (is_host_memory(allocation.memory_space)) continue;
    for (const Lifetime& lifetime : buffer.lifetimes) {
      const ValueSite held(subject, lifetime.value);
      rows.emplace_back(Json::Array{
          lifetime.begin, lifetime.end, bases[buffer.allocation] + buffer.offset, buffer.bytes,
          kind_of(allocation), held.value, held.shape, held.site.line, held.site.origin()});
    }
  }
  return rows;
}

}  // namespace

std::string memory_page(Subject& subject, const MemoryPlan& plan, const MemoryProfile& profile) {
  Json::Array steps;
  for (const InstructionId id : plan.steps) steps.emplace_back(subject.module()[id].name.str());
  Json data = Json::Object{{"module", subject.module().header().name},
                           {"is_from_xla", plan.is_from_xla},
                           {"steps", plan.steps.size()},
                           {"peak_step", profile.peak_step},
                           {"peak_bytes", profile.peak_bytes},
                           {"total_bytes", profile.total_bytes},
                           {"temporary_bytes", profile.temporary_bytes},
                           {"lower_bound_bytes", profile.lower_bound_bytes},
                           {"argument_bytes", profile.argument_bytes},
                           {"output_bytes", profile.output_bytes},
                           {"aliased_bytes", profile.aliased_bytes}};
  data.set("lifetimes", lifetime_rows(subject, plan)).set("step_names", std::move(steps));
  return absl::StrReplaceAll(kMemoryTemplate, {{"@DATA@", json_for_script(data)}});
}

}  // namespace hlod
