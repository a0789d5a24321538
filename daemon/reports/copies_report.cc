// `hlod copies`: each copy that a module has or needs, and why.
#include <absl/strings/str_cat.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/memory/copies.h"
#include "analysis/memory/copy_keeper.h"
#include "daemon/reports/baseline.h"
#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/groups.h"
#include "daemon/reports/report.h"

namespace hlod {
namespace {

int64_t bytes_moved(const Copy& copy) { return to_amount(copy.total_bytes()); }

class CopiesReport final : public Report {
 public:
  CopiesReport(const ReportKind& kind, Subject& subject, const ReportOptions& options)
      : Report(kind, subject, options),
        keeper_(kept<CopyKeeper>(subject.unit(), options.assumed_trips)),
        copies_(keeper_->copies(subject.unit().analyses())) {
    for (const Copy& copy : copies_) {
      total_ = add_bytes(total_, bytes_moved(copy));
      if (!copy.executions_known)
        in_unknown_loops_ = add_bytes(in_unknown_loops_, bytes_moved(copy));
    }
  }

  Listing listing() const override {
    if (copies_.empty()) return {{"No copies."}};
    Section all{absl::StrCat(copies_.size(), copies_.size() == 1 ? " copy moves " : " copies move ",
                             size_text(total_))};
    if (is_grouped()) return {all, groups().section(options().top, Quantity::kBytes)};
    all.rows = top_rows(copies_, options().top, Quantity::kBytes, bytes_moved,
                        [&](const Copy& copy) { return row_of(copy); });
    return {all};
  }

  Measurement measure(std::string_view /*field*/) const override {
    Measurement measurement{.amount = total_, .in_unknown_loops = in_unknown_loops_};
    for (const Copy& copy : copies_) {
      const Site site = subject().site_of(copy.site.instruction);
      measurement.parts.push_back(
          {site.op_name.empty() ? position_text(module(), copy.source) : site.op_name,
           bytes_moved(copy),
           absl::StrCat(site.text(), " ", copy.shape.text(), "  ", explanation_of(copy))});
      if (!copy.executions_known && bytes_moved(copy) > 0 && measurement.unknown_loop.empty()) {
        measurement.unknown_loop = subject().mention(copy.unknown_loop);
      }
    }
    return measurement;
  }

 private:
  void add_fields(Json& json) const override {
    json.set("copy_bytes", total_);
    if (in_unknown_loops_ > 0)
      json.set("in_unknown_loops", Json::Object{{"copy_bytes", in_unknown_loops_}});
    Json::Array copies;
    for (const Copy& copy : copies_) copies.push_back(json_of(copy));
    json.set("copies", std::move(copies));
    if (is_grouped()) json.set("groups", groups().json());
  }

  Groups groups() const {
    Groups groups(subject(), options().by, {"bytes"});
    for (const Copy& copy : copies_) groups.add(copy.site.instruction, bytes_moved(copy));
    return groups;
  }

  std::string explanation_of(const Copy& copy) const {
    return explain(module(), copy, [&](InstructionId id) { return subject().mention(id); });
  }

  Json json_of(const Copy& copy) const {
    Json json = subject().site_of(copy.site.instruction).json();
    json.set("in_module", copy.is_written());
    if (copy.site.kind == CopySite::kOperand) json.set("operand", copy.site.operand);
    json.set("value", position_text(module(), copy.source))
        .set("shape", copy.shape.text())
        .set("bytes", copy.shape.byte_size())
        .set("executions", to_amount(copy.executions))
        .set("executions_known", copy.executions_known)
        .set("total_bytes", bytes_moved(copy))
        .set("reason", name_of(copy.reason))
        .set("explanation", explanation_of(copy));
    if (copy.cause) json.set("forced_by", subject().site_of(copy.cause).json());
    if (copy.reader) json.set("needed_by", subject().site_of(copy.reader).json());
    return json;
  }

  Section::Row row_of(const Copy& copy) const {
    const Site site = subject().site_of(copy.site.instruction);
    Section::Row row{
        .text = absl::StrCat(copy.is_written() ? "" : "needed at ", site.text(), "  ",
                             copy.shape.text(), " of ", position_text(module(), copy.source)),
        .notes = subject().notes_on(site)};
    row.notes.insert(row.notes.begin(), explanation_of(copy));
    row.text += executions_text(copy.executions, copy.executions_known);
    return row;
  }

  const std::shared_ptr<CopyKeeper> keeper_;
  const std::vector<Copy>& copies_;
  int64_t total_ = 0, in_unknown_loops_ = 0;
};

// Format version 1 says only copy by copy what is in a loop of unknown length.
void upgrade_copies_baseline(Field json, Baseline& baseline) {
  int64_t& share = baseline.totals[0].measurement.in_unknown_loops;
  for (const Field copy : json["copies"].items()) {
    if (!copy["executions_known"].boolean())
      share = add_bytes(share, baseline_amount(copy["total_bytes"]));
  }
}

}  // namespace

ReportKind copies_report() {
  return {.name = "copies",
          .summary = "List the copies that a module has or needs, each with its reason",
          .examples = {"hlod copies model.hlo", "hlod copies model.hlo --json -o copies.json",
                       "hlod copies model.hlo --baseline copies.json"},
          .options = {by_option()},
          .gates = {{.field = "copy_bytes",
                     .label = "the copies",
                     .option = "--max-copy-bytes",
                     .help = "Fail if the copies move more than this",
                     .parts_path = {"copies"},
                     .part_field = "total_bytes"}},
          .upgrade_baseline = upgrade_copies_baseline,
          .make = make_report<CopiesReport>};
}

}  // namespace hlod
