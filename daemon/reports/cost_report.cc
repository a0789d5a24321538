// `hlod cost`: FLOPs, transcendentals and bytes accessed.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/cost/collectives.h"
#include "analysis/cost/formulas.h"
#include "analysis/cost/module_cost.h"
#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/groups.h"
#include "daemon/reports/report.h"
#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

// By CostField.
constexpr auto kCostFields =
    std::to_array<const char*>({"total_flops", "total_bytes_accessed", "total_transcendentals",
                                "flops", "bytes_accessed", "transcendentals"});

double intensity(int64_t flops, int64_t bytes) {
  return bytes == 0 ? 0 : static_cast<double>(flops) / static_cast<double>(bytes);
}

std::string work_text(int64_t flops, int64_t bytes) {
  return absl::StrFormat("%s FLOPs, %s, %.3g per byte", amount_text(flops, Quantity::kCount),
                         size_text(bytes), intensity(flops, bytes));
}

class CostReport final : public Report {
 public:
  CostReport(const ReportKind& kind, Subject& subject, const ReportOptions& options)
      : Report(kind, subject, options),
        cost_(kept<ModuleCost>(subject.unit(), options.assumed_trips)) {
    cost_->update();
    totals_ = cost_->totals();
    uncounted_ = cost_->uncounted();
    for (const InstructionId id : cost_->executions().loops()) {
      if (cost_->executions().is_unknown(id) && executions_of(id) > 0) unknown_loops_.push_back(id);
    }
    for (const InstructionId id : uncounted_) {
      uncounted_bytes_ = add_bytes(uncounted_bytes_, uncounted_bytes_of(id));
    }
  }

  Listing listing() const override {
    Listing listing = {totals_section()};
    if (is_grouped()) {
      listing.push_back(
          groups().section(options().top, Quantity::kCount, [](const Groups::Group& group) {
            return work_text(group.amounts[kTotalFlops], group.amounts[kTotalBytes]);
          }));
    } else {
      listing.push_back(steps_section("Most FLOPs:", kTotalFlops, Quantity::kCount));
      listing.push_back(steps_section("Most bytes accessed:", kTotalBytes, Quantity::kBytes));
    }
    listing.push_back(omissions_section("Not counted:", uncounted_));
    listing.push_back(omissions_section(
        "Counted once, since their trip counts are unknown; --assume-trips gives one:",
        unknown_loops_));
    std::erase_if(listing, [](const Section& section) { return section.rows.empty(); });
    return listing;
  }

  Measurement measure(std::string_view field) const override {
    if (field == "uncounted_bytes") return measure_uncounted();
    const CostField which = field == "total_flops" ? kTotalFlops : kTotalBytes;
    Measurement measurement{.amount = totals_[which], .in_unknown_loops = in_unknown_loops(which)};
    if (!unknown_loops_.empty()) measurement.unknown_loop = subject().mention(unknown_loops_[0]);
    if (!uncounted_.empty() && !options().arguments.has("--allow-uncounted")) {
      const InstructionId first = uncounted_[0];
      measurement.omission =
          absl::StrCat("the cost of ", subject().mention(first), ", ", what_is(first),
                       ", is unknown; `hlod cost --allow-uncounted` leaves it out");
    }
    for (const Step& step : costliest(which)) {
      measurement.parts.push_back(part_at(subject().site_of(step.id), step.amounts[which]));
    }
    return measurement;
  }

 private:
  // An instruction that runs by itself. A fusion stands for all that is in it.
  struct Step {
    InstructionId id;
    CostAmounts amounts{};
  };

  // The first `--top`, without those that have none of it.
  std::vector<Step> costliest(CostField field) const {
    std::vector<Step> steps;
    for (const InstructionId id : cost_->costliest(field, options().top)) {
      steps.push_back({id, cost_->of_step(id)});
    }
    return steps;
  }

  double executions_of(InstructionId id) const {
    return cost_->executions().of(module().parent(id));
  }
  int64_t in_unknown_loops(CostField field) const {
    return to_amount(field == kTotalFlops ? cost_->in_unknown_loops().flops
                                          : cost_->in_unknown_loops().bytes);
  }

  // The size of its operands and results is all that shows whether such a call has grown.
  int64_t uncounted_bytes_of(InstructionId id) const {
    return to_amount((operand_bytes(module(), module()[id]) + bytes_in_shape(module()[id].shape)) *
                     executions_of(id));
  }

  Measurement measure_uncounted() const {
    Measurement measurement{.amount = uncounted_bytes_};
    for (const InstructionId id : uncounted_) {
      measurement.parts.push_back(part_at(subject().site_of(id), uncounted_bytes_of(id)));
    }
    return measurement;
  }

  std::string what_is(InstructionId id) const {
    const std::string target = string_of(module()[id].attributes, Attr::kCustomCallTarget);
    return target.empty() ? opcode_text(module(), id) : target;
  }

  Groups groups() const {
    Groups groups(subject(), options().by, {kCostFields.begin(), kCostFields.end()});
    for (const ComputationId computation : module().computations()) {
      for (const InstructionId id : module().instructions(computation)) {
        const CostAmounts share = cost_->share(id);
        if (share != CostAmounts{}) groups.add(id, share);
      }
    }
    return groups;
  }

  static void set_amounts(Json& json, const CostAmounts& amounts) {
    for (const CostField field :
         {kFlops, kTranscendentals, kBytes, kTotalFlops, kTotalTranscendentals, kTotalBytes}) {
      json.set(kCostFields[field], amounts[field]);
    }
  }

  void add_fields(Json& json) const override {
    set_amounts(json, totals_);
    json.set("arithmetic_intensity", intensity(totals_[kTotalFlops], totals_[kTotalBytes]));
    if (!unknown_loops_.empty()) {
      json.set("in_unknown_loops",
               Json::Object{{kCostFields[kTotalFlops], in_unknown_loops(kTotalFlops)},
                            {kCostFields[kTotalBytes], in_unknown_loops(kTotalBytes)}});
    }
    Json::Array loops, uncounted;
    for (const InstructionId id : unknown_loops_) loops.push_back(subject().site_of(id).json());
    for (const InstructionId id : uncounted_) {
      uncounted.emplace_back(subject().site_of(id).json())
          .set("target", what_is(id))
          .set("bytes", uncounted_bytes_of(id));
    }
    json.set("unknown_loops", std::move(loops))
        .set("uncounted_bytes", uncounted_bytes_)
        .set("uncounted", std::move(uncounted))
        .set("most_flops", steps_json(kTotalFlops))
        .set("most_bytes", steps_json(kTotalBytes));
    if (is_grouped()) json.set("groups", groups().json());
  }

  Json steps_json(CostField field) const {
    Json::Array steps;
    for (const Step& step : costliest(field)) {
      set_amounts(steps.emplace_back(subject().site_of(step.id).json())
                      .set("opcode", opcode_text(module(), step.id)),
                  step.amounts);
    }
    return steps;
  }

  Section totals_section() const {
    const auto row = [&](const char* label, CostField total, CostField once, Quantity quantity) {
      Section::Row row{amount_text(totals_[total], quantity),
                       absl::StrCat(label, " (", totals_[total], ")")};
      if (totals_[once] != totals_[total]) {
        absl::StrAppend(&row.text, "; XLA, which counts each loop once, has ",
                        amount_text(totals_[once], quantity));
      }
      return row;
    };
    return {awaits_partitioning(module())
                ? "Cost of one run on all devices together, before partitioning"
                : "Cost of one run on one device",
            {row("FLOPs", kTotalFlops, kFlops, Quantity::kCount),
             row("transcendentals", kTotalTranscendentals, kTranscendentals, Quantity::kCount),
             row("bytes accessed", kTotalBytes, kBytes, Quantity::kBytes),
             {absl::StrFormat("%.3g", intensity(totals_[kTotalFlops], totals_[kTotalBytes])),
              "FLOPs per byte, the arithmetic intensity"}}};
  }

  Section steps_section(const char* heading, CostField field, Quantity quantity) const {
    Section section{heading};
    for (const auto& [id, amounts] : costliest(field)) {
      const Site site = subject().site_of(id);
      section.rows.push_back({amount_text(amounts[field], quantity),
                              absl::StrCat(site.text(), "  ", what_is(id), "  ",
                                           work_text(amounts[kTotalFlops], amounts[kTotalBytes])),
                              subject().notes_on(site)});
    }
    return section;
  }

  Section omissions_section(const char* heading, const std::vector<InstructionId>& ids) const {
    Section section{heading};
    for (size_t i = 0; i < std::min(ids.size(), options().top); ++i) {
      const Site site = subject().site_of(ids[i]);
      section.rows.push_back({"", site.text() + "  " + what_is(ids[i]), subject().notes_on(site)});
    }
    if (ids.size() > options().top) {
      section.rows.push_back(
          {"", absl::StrCat("and ", ids.size() - options().top, " more; --top shows them")});
    }
    return section;
  }

  const std::shared_ptr<ModuleCost> cost_;
  CostAmounts totals_{};
  std::vector<InstructionId> unknown_loops_, uncounted_;
  int64_t uncounted_bytes_ = 0;
};

}  // namespace

ReportKind cost_report() {
  return {.name = "cost",
          .summary = "Count FLOPs and bytes accessed, and show where they go",
          .examples = {"hlod cost model.hlo", "hlod cost model.hlo --by scope",
                       "hlod cost model.hlo --max-flops 1.5T"},
          .options = {by_option(),
                      {.name = "--allow-uncounted",
                       .help = "Let a limit pass without the calls of unknown cost"}},
          .depends_on = {Impact::kArithmetic},
          .gates = {{.field = "total_flops",
                     .label = "the FLOPs",
                     .quantity = Quantity::kCount,
                     .option = "--max-flops",
                     .help = "Fail if one run takes more FLOPs than this, as in 1.5T",
                     .parts_path = {"most_flops"},
                     .part_field = "total_flops"},
                    {.field = "total_bytes_accessed",
                     .label = "the bytes accessed",
                     .option = "--max-bytes-accessed",
                     .help = "Fail if one run reads and writes more than this",
                     .parts_path = {"most_bytes"},
                     .part_field = "total_bytes_accessed"},
                    {.field = "uncounted_bytes",
                     .label = "the operands and results of calls of unknown cost",
                     .parts_path = {"uncounted"},
                     .part_field = "bytes"}},
          .make = make_report<CostReport>};
}

}  // namespace hlod
