// `hlod collectives`: what devices send to each other.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/cost/collectives.h"
#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/groups.h"
#include "daemon/reports/report.h"
#include "support/unicode.h"

namespace hlod {
namespace {

int64_t bytes_received(const Collective& collective) { return to_amount(collective.total_bytes()); }

class CollectivesReport final : public Report {
 public:
  CollectivesReport(const ReportKind& kind, Subject& subject, const ReportOptions& options)
      : Report(kind, subject, options),
        collectives_(kept<CollectiveFinder>(subject.unit(), options.assumed_trips)->find()) {
    for (const Collective& collective : collectives_) {
      total_ = add_bytes(total_, bytes_received(collective));
      if (collective.unknown_loop)
        in_unknown_loops_ = add_bytes(in_unknown_loops_, bytes_received(collective));
    }
  }

  Listing listing() const override {
    if (collectives_.empty()) return {{"No collectives."}};
    Section all{absl::StrCat(collectives_.size(),
                             collectives_.size() == 1 ? " collective gives " : " collectives give ",
                             "each device ", size_text(total_))};
    if (is_grouped()) return {all, groups().section(options().top, Quantity::kBytes)};
    all.rows = top_rows(collectives_, options().top, Quantity::kBytes, bytes_received,
                        [&](const Collective& collective) { return row_of(collective); });
    return {all};
  }

  std::string warning() const override {
    if (!awaits_partitioning(module())) return "";
    return "the module is not partitioned yet, so XLA will add collectives; use a dump after "
           "optimizations";
  }

  Measurement measure(std::string_view /*field*/) const override {
    Measurement measurement{
        .amount = total_, .in_unknown_loops = in_unknown_loops_, .doubt = warning()};
    for (const Collective& collective : collectives_) {
      measurement.parts.push_back(
          part_at(subject().site_of(collective.instruction), bytes_received(collective)));
      if (collective.unknown_loop && measurement.unknown_loop.empty()) {
        measurement.unknown_loop = subject().mention(collective.unknown_loop);
      }
    }
    return measurement;
  }

 private:
  Groups groups() const {
    Groups groups(subject(), options().by, {"bytes"});
    for (const Collective& collective : collectives_) {
      groups.add(collective.instruction, bytes_received(collective), collective.opcode);
    }
    return groups;
  }

  void add_fields(Json& json) const override {
    json.set("total_bytes", total_);
    if (in_unknown_loops_ > 0)
      json.set("in_unknown_loops", Json::Object{{"total_bytes", in_unknown_loops_}});
    Json::Array collectives;
    for (const Collective& collective : collectives_) collectives.push_back(json_of(collective));
    json.set("collectives", std::move(collectives));
    if (is_grouped()) json.set("groups", groups().json());
  }

  Json json_of(const Collective& collective) const {
    Json json = subject().site_of(collective.instruction).json();
    json.set("opcode", name_of(collective.opcode))
        .set("shape", collective.result.text())
        .set("bytes", collective.result.byte_size())
        .set("executions", to_amount(collective.executions))
        .set("executions_known", !collective.unknown_loop)
        .set("total_bytes", bytes_received(collective))
        .set("group_size", collective.group_size);
    if (!collective.mesh_axes.empty()) json.set("mesh_axes", collective.mesh_axes);
    if (collective.done) json.set("done", subject().site_of(collective.done).json());
    if (collective.overlap) {
      json.set("overlap", Json::Object{{"flops", to_amount(collective.overlap->flops)},
                                       {"bytes_accessed", to_amount(collective.overlap->bytes)}});
    }
    return json;
  }

  Section::Row row_of(const Collective& collective) const {
    constexpr size_t kLongestShape = 60;
    const Site site = subject().site_of(collective.instruction);
    Section::Row row{
        .text = absl::StrCat(site.text(), "  ", std::string(name_of(collective.opcode)), " ",
                             clipped(collective.result.text_without_layout(), kLongestShape),
                             " in groups of ", collective.group_size),
        .notes = subject().notes_on(site)};
    if (!collective.mesh_axes.empty())
      absl::StrAppend(&row.text, " along ", absl::StrJoin(collective.mesh_axes, ", "));
    row.text += executions_text(collective.executions, !collective.unknown_loop);
    if (collective.overlap) {
      row.notes.insert(
          row.notes.begin(),
          absl::StrCat("overlaps ",
                       amount_text(to_amount(collective.overlap->flops), Quantity::kCount),
                       " FLOPs and ", size_text(to_amount(collective.overlap->bytes)),
                       " accessed, until ", subject().mention(collective.done)));
    }
    return row;
  }

  const std::vector<Collective> collectives_;
  int64_t total_ = 0, in_unknown_loops_ = 0;
};

}  // namespace

ReportKind collectives_report() {
  return {.name = "collectives",
          .summary = "List what devices send to each other",
          .examples = {"hlod collectives model.hlo", "hlod collectives model.hlo --by line",
                       "hlod collectives model.hlo --max-collective-bytes 2GiB"},
          .options = {by_option()},
          .depends_on = {Impact::kDevices},
          .gates = {{.field = "total_bytes",
                     .label = "the collectives",
                     .option = "--max-collective-bytes",
                     .help = "Fail if the collectives give one device more than this",
                     .parts_path = {"collectives"},
                     .part_field = "total_bytes"}},
          .make = make_report<CollectivesReport>};
}

}  // namespace hlod
