// `hlod memory`: the totals of the plan, its peak, and what is alive there.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <memory>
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
#include "daemon/reports/peak.h"
#include "daemon/reports/report.h"
#include "daemon/reports/values.h"

namespace hlod {
namespace {

const char* why_unused(const UnusedDonation& donation) {
  return donation.is_read ? "no free output has its size" : "the program never reads it";
}

const char* source_of(const MemoryPlan& plan) { return plan.is_from_xla ? "xla" : "estimate"; }

class MemoryReport final : public Report {
 public:
  using Report::Report;

  Listing listing() const override {
    Listing listing = {totals_section()};
    if (profile_.spaces.size() > 1) listing.push_back(spaces_section(profile_));
    if (!plan_.steps.empty()) listing.push_back(peak_.section());
    if (!padding_.empty()) listing.push_back(padding_section(subject(), padding_, options().top));
    if (!plan_.unused_donations.empty()) listing.push_back(donations_section());
    return listing;
  }

  std::string page() const override { return memory_page(subject(), plan_, profile_); }
  std::string warning() const override { return subject().plan().rejection; }

  Measurement measure(std::string_view field) const override {
    const bool is_of_temporaries = field == "temporary_bytes";
    Measurement measurement{.amount = is_of_temporaries       ? profile_.temporary_bytes
                                      : field == "peak_bytes" ? peak_.bytes()
                                                              : profile_.total_bytes,
                            .doubt = warning(),
                            .source = source_of(plan_)};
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

  void add_fields(Json& json) const override {
    json.set("source", source_of(plan_))
        .set("temporary_bytes", profile_.temporary_bytes)
        .set("argument_bytes", profile_.argument_bytes)
        .set("output_bytes", profile_.output_bytes)
        .set("aliased_bytes", profile_.aliased_bytes)
        .set("constant_bytes", profile_.constant_bytes)
        .set("total_bytes", profile_.total_bytes)
        .set("lower_bound_bytes", profile_.lower_bound_bytes)
        .set("peak_bytes", peak_.bytes())
        .set("padding_bytes", padding_bytes(padding_))
        .set("spaces", spaces_json(profile_));
    peak_.add_fields(json);
    json.set("padding", padding_json(subject(), padding_));
    json.set("unused_donations", donations_json());
    if (options().lists_buffers) {
      json.set("allocations", allocations_json()).set("buffers", buffers_json());
    }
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
  const PeakView peak_{subject(), plan_, profile_, options(), PeakView::kAllWithPlaces};
};

// With --peak-only, for which nothing is packed.
class PeakReport final : public Report {
 public:
  PeakReport(const ReportKind& kind, Subject& subject, const ReportOptions& options)
      : Report(kind, subject, options), memory_(kind) {}

  Listing listing() const override { return {peak_.section()}; }
  std::string warning() const override { return chosen_.rejection; }
  // Gates are those of the whole report.
  Measurement measure(std::string_view field) const override {
    return MemoryReport(memory_, subject(), options()).measure(field);
  }

 private:
  void add_fields(Json& json) const override {
    json.set("source", source_of(chosen_.plan)).set("peak_bytes", peak_.bytes());
    peak_.add_fields(json);
  }

  const ReportKind& memory_;
  const ChosenPlan& chosen_ = subject().plan(Packing::kNotNeeded);
  const PeakView peak_{subject(), chosen_.plan, subject().peak(), options(),
                       PeakView::kLargestBuffers};
};

std::unique_ptr<Report> make_memory_report(const ReportKind& kind, Subject& subject,
                                           const ReportOptions& options) {
  return options.arguments.has("--peak-only") ? make_report<PeakReport>(kind, subject, options)
                                              : make_report<MemoryReport>(kind, subject, options);
}

}  // namespace

ReportKind memory_report() {
  return {.name = "memory",
          .summary = "Plan the buffers, and show the peak and what is alive there",
          .examples = {"hlod memory model.hlo", "hlod memory model.hlo --html -o memory.html",
                       "hlod memory model.hlo --max-peak 1.5GiB"},
          .options = {by_option(),
                      {.name = "--peak-only",
                       .help = "Show only the peak and its largest buffers, which is quicker"}},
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
          .make = make_memory_report};
}

}  // namespace hlod
