// `hlod memory`: the totals of the plan, its peak, and what is alive there.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/memory/padding.h"
#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/groups.h"
#include "daemon/reports/memory_baseline.h"
#include "daemon/reports/memory_layout.h"
#include "daemon/reports/memory_page.h"
#include "daemon/reports/report.h"
#include "daemon/reports/values.h"

namespace hlod {
namespace {

const char* why_unused(const UnusedDonation& donation) {
  return donation.is_read ? "no free output has its size" : "the program never reads it";
}

class MemoryReport final : public Report {
 public:
  using Report::Report;

  Listing listing() const override {
    Listing listing = {totals_section()};
    if (profile_.spaces.size() > 1) listing.push_back(spaces_section(profile_));
    if (!plan_.steps.empty()) listing.push_back(peak_section());
    if (!padding_.empty()) listing.push_back(padding_section(subject(), padding_, options().top));
    if (!plan_.unused_donations.empty()) listing.push_back(donations_section());
    return listing;
  }

  std::string page() const override { return memory_page(subject(), plan_, profile_); }
  std::string warning() const override { return subject().plan().rejection; }

  Measurement measure(std::string_view field) const override {
    const bool is_of_temporaries = field == "temporary_bytes";
    Measurement measurement{.amount = is_of_temporaries       ? profile_.temporary_bytes
                                      : field == "peak_bytes" ? peak_bytes()
                                                              : profile_.total_bytes,
                            .doubt = warning(),
                            .source = source()};
    for (const Occupant& occupant : profile_.at_peak) {
      const PlannedBuffer& buffer = plan_.buffers[occupant.buffer];
      if (is_of_temporaries && !plan_.allocations[buffer.allocation].is_arena) continue;
      const auto [site, value, shape] = ValueSite(subject(), occupant.lifetime.value);
      measurement.parts.push_back({site.op_name.empty() ? value : site.op_name, buffer.bytes,
                                   absl::StrCat(site.text(), " ", shape, "  ", site.origin())});
    }
    return measurement;
  }

 private:
  using Occupant = MemoryProfile::Occupant;

  const char* source() const { return plan_.is_from_xla ? "xla" : "estimate"; }
  // Without a step, as where the entry returns a parameter, everything is alive at once.
  int64_t peak_bytes() const {
    return plan_.steps.empty() ? profile_.total_bytes : profile_.peak_bytes;
  }

  void add_fields(Json& json) const override {
    json.set("source", source())
        .set("temporary_bytes", profile_.temporary_bytes)
        .set("argument_bytes", profile_.argument_bytes)
        .set("output_bytes", profile_.output_bytes)
        .set("aliased_bytes", profile_.aliased_bytes)
        .set("constant_bytes", profile_.constant_bytes)
        .set("total_bytes", profile_.total_bytes)
        .set("lower_bound_bytes", profile_.lower_bound_bytes)
        .set("peak_bytes", peak_bytes())
        .set("padding_bytes", padding_bytes(padding_))
        .set("spaces", spaces_json(profile_))
        .set("steps", plan_.steps.size());
    if (!plan_.steps.empty()) json.set("peak", peak_json());
    if (is_grouped()) json.set("groups", groups().json());
    json.set("padding", padding_json(subject(), padding_));
    json.set("unused_donations", donations_json());
    if (options().lists_buffers) {
      json.set("allocations", allocations_json()).set("buffers", buffers_json());
    }
  }

  Groups groups() const {
    Groups groups(subject(), options().by, {"bytes"});
    for (const auto& [buffer, lifetime] : profile_.at_peak) {
      groups.add(lifetime.value.instruction, plan_.buffers[buffer].bytes);
    }
    return groups;
  }

  Json peak_json() const {
    Json::Array alive;
    for (const auto& [index, lifetime] : profile_.at_peak) {
      const PlannedBuffer& buffer = plan_.buffers[index];
      alive.emplace_back(ValueSite(subject(), lifetime.value).json())
          .set("bytes", buffer.bytes)
          .set("kind", kind_of(plan_.allocations[buffer.allocation]))
          .set("allocation", plan_.allocations[buffer.allocation].number)
          .set("offset", buffer.offset);
    }
    Json peak = subject().site_of(plan_.steps[profile_.peak_step]).json();
    peak.set("step", profile_.peak_step).set("buffers", std::move(alive));
    return peak;
  }

  Json donations_json() const {
    Json::Array unused;
    for (const UnusedDonation& donation : plan_.unused_donations) {
      unused.emplace_back(ValueSite(subject(), donation.parameter).json())
          .set("explanation", why_unused(donation));
    }
    return unused;
  }

  Json allocations_json() const {
    Json::Array allocations;
    const auto most =
        static_cast<int64_t>(plan_.allocations.size() + 16 * module().instruction_count());
    for (const Allocation& allocation : plan_.allocations) {
      // XLA also numbers registers and stack slots. With those, a number is an index of this list.
      while (std::ssize(allocations) < std::min(allocation.number, most)) {
        allocations.emplace_back(
            Json::Object{{"kind", "thread-local"}, {"bytes", 0}, {"memory_space", 0}});
      }
      allocations.emplace_back(Json::Object{{"kind", kind_of(allocation)},
                                            {"bytes", allocation.bytes},
                                            {"memory_space", allocation.memory_space}});
    }
    return allocations;
  }

  Json buffers_json() const {
    Json::Array buffers;
    for (const PlannedBuffer& buffer : plan_.buffers) {
      Json::Array lifetimes;
      for (const Lifetime& lifetime : buffer.lifetimes) {
        lifetimes.emplace_back(Json::Object{{"value", position_text(module(), lifetime.value)},
                                            {"begin", lifetime.begin},
                                            {"end", lifetime.end}});
      }
      buffers.emplace_back()
          .set("allocation", plan_.allocations[buffer.allocation].number)
          .set("offset", buffer.offset)
          .set("bytes", buffer.bytes)
          .set("lifetimes", std::move(lifetimes));
    }
    return buffers;
  }

  Section totals_section() const {
    const auto row = [](const char* label, int64_t bytes, const std::string& note = "") {
      return Section::Row{size_text(bytes), absl::StrCat(label, " (", bytes, " bytes)", note)};
    };
    return {plan_.is_from_xla
                ? "Memory, from XLA's buffer assignment"
                : "Memory, as an estimate; XLA's buffer assignment would give its own",
            {row("temporaries", profile_.temporary_bytes,
                 "; their live ranges need at least " + size_text(profile_.lower_bound_bytes)),
             row("arguments", profile_.argument_bytes),
             row("outputs", profile_.output_bytes,
                 "; " + size_text(profile_.aliased_bytes) + " of them in donated arguments"),
             row("constants", profile_.constant_bytes), row("in all", profile_.total_bytes)}};
  }

  Section peak_section() const {
    const Site at = subject().site_of(plan_.steps[profile_.peak_step]);
    const auto bytes_of = [&](const Occupant& occupant) {
      return plan_.buffers[occupant.buffer].bytes;
    };
    const auto describe = [&](const Occupant& occupant) {
      const PlannedBuffer& buffer = plan_.buffers[occupant.buffer];
      const ValueSite held(subject(), occupant.lifetime.value);
      return Section::Row{
          .text = absl::StrCat(held.value, "  ", held.shape, "  line ", held.site.line, ", ",
                               kind_of(plan_.allocations[buffer.allocation]), " allocation ",
                               plan_.allocations[buffer.allocation].number, " at offset ",
                               buffer.offset),
          .notes = subject().notes_on(held.site)};
    };
    return {absl::StrCat("Peak: ", size_text(profile_.peak_bytes), " alive at ", at.text(), " in ",
                         at.computation, ", step ", profile_.peak_step, " of ", plan_.steps.size()),
            is_grouped()
                ? groups().section(options().top, Quantity::kBytes).rows
                : top_rows(profile_.at_peak, options().top, Quantity::kBytes, bytes_of, describe)};
  }

  Section donations_section() const {
    Section section{"Donated but unused:"};
    for (const UnusedDonation& donation : plan_.unused_donations) {
      const ValueSite donor(subject(), donation.parameter);
      section.rows.push_back(
          {size_text(Part::at(module(), donation.parameter).shape().byte_size()),
           absl::StrCat(donor.site.text(), " ", donor.shape, ": ", why_unused(donation))});
    }
    return section;
  }

  const MemoryPlan& plan_ = subject().plan().plan;
  const MemoryProfile profile_ = profile_of(plan_);
  const std::vector<Padding> padding_ = padding_at_peak(module(), profile_);
};

}  // namespace

ReportKind memory_report() {
  return {.name = "memory",
          .summary = "Plan the buffers, and show the peak and what is alive there",
          .examples = {"hlod memory model.hlo", "hlod memory model.hlo --html -o memory.html",
                       "hlod memory model.hlo --max-peak 1.5GiB"},
          .options = {by_option()},
          .gates = {{.field = "peak_bytes",
                     .label = "the peak",
                     .option = "--max-peak",
                     .help = "Fail if more than this is alive on the device at once, as in 1.5GiB",
                     .parts_path = {"peak", "buffers"},
                     .part_field = "bytes"},
                    {.field = "temporary_bytes",
                     .label = "the temporaries",
                     .parts_path = {"peak", "buffers"},
                     .part_field = "bytes"}},
          .upgrade_baseline = upgrade_memory_baseline,
          .make = make_report<MemoryReport>};
}

}  // namespace hlod
