#include "daemon/reports/peak.h"

#include <absl/strings/str_cat.h>

#include <utility>

#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/values.h"

namespace hlod {

// Without a step, as where the entry returns a parameter, everything is alive at once.
int64_t PeakView::bytes() const {
  return plan_.steps.empty() ? totals_of(plan_).total_bytes : peak_.peak_bytes;
}

void PeakView::add_fields(Json& json) const {
  json.set("steps", plan_.steps.size());
  if (!plan_.steps.empty()) json.set("peak", this->json());
  if (!options_.by.empty()) json.set("groups", groups().json());
}

Groups PeakView::groups() const {
  Groups groups(subject_, options_.by, {"bytes"});
  for (const auto& [buffer, lifetime] : peak_.at_peak) {
    groups.add(lifetime.value.instruction, plan_.buffers[buffer].bytes);
  }
  return groups;
}

Json PeakView::json() const {
  Json::Array alive;
  for (const auto& [index, lifetime] : peak_.at_peak) {
    if (detail_ == kLargestBuffers && alive.size() == options_.top) break;
    const PlannedBuffer& buffer = plan_.buffers[index];
    Json& entry =
        alive.emplace_back(ValueSite(subject_, lifetime.value).json()).set("bytes", buffer.bytes);
    if (detail_ == kLargestBuffers) continue;
    entry.set("kind", kind_of(plan_.allocations[buffer.allocation]))
        .set("allocation", plan_.allocations[buffer.allocation].number)
        .set("offset", buffer.offset);
  }
  Json peak = subject_.site_of(plan_.steps[peak_.peak_step]).json();
  peak.set("step", peak_.peak_step).set("buffers", std::move(alive));
  return peak;
}

Section PeakView::section() const {
  if (plan_.steps.empty()) return {"Peak: " + size_text(bytes())};
  const Site at = subject_.site_of(plan_.steps[peak_.peak_step]);
  const auto bytes_of = [&](const MemoryPeak::Occupant& occupant) {
    return plan_.buffers[occupant.buffer].bytes;
  };
  const auto describe = [&](const MemoryPeak::Occupant& occupant) {
    const PlannedBuffer& buffer = plan_.buffers[occupant.buffer];
    const Allocation& allocation = plan_.allocations[buffer.allocation];
    const ValueSite held(subject_, occupant.lifetime.value);
    Section::Row row{.text = absl::StrCat(held.value, "  ", held.shape, "  line ", held.site.line),
                     .notes = subject_.notes_on(held.site)};
    if (detail_ == kAllWithPlaces) {
      absl::StrAppend(&row.text, ", ", kind_of(allocation), " allocation ", allocation.number,
                      " at offset ", buffer.offset);
    }
    return row;
  };
  return {absl::StrCat("Peak: ", size_text(peak_.peak_bytes), " alive at ", at.text(), " in ",
                       at.computation, ", step ", peak_.peak_step, " of ", plan_.steps.size()),
          options_.by.empty()
              ? top_rows(peak_.at_peak, options_.top, Quantity::kBytes, bytes_of, describe)
              : groups().section(options_.top, Quantity::kBytes).rows};
}

}  // namespace hlod
