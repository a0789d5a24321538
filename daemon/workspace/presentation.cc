#include "daemon/workspace/presentation.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>

namespace hlod {

std::string render_passes(const PassTable& table) {
  std::string out;
  for (const PassRef& ref : table.passes()) {
    const PassInfo& pass = *ref.info;
    absl::StrAppend(&out, pass.name, pass.alias.empty() ? "" : " (" + pass.alias + ")", "\n");
    if (!pass.description.empty()) absl::StrAppend(&out, "    ", pass.description, "\n");
    for (const OptionInfo& option : pass.options) {
      absl::StrAppend(&out, "    option ", option.name, "=", option.default_value, ": ",
                      option.description, "\n");
    }
    for (const RuleInfo& rule : pass.rules)
      absl::StrAppend(&out, "    rule ", rule.name, ": ", rule.description, "\n");
  }
  return out;
}

std::string render_remarks(const HloFile& file, std::string_view name, const PassResult& result) {
  std::string out;
  for (const LocatedRemark& remark : result.remarks) {
    out += name;
    if (remark.span) {
      const LineColumn place = file.position_of(remark.span->begin);
      absl::StrAppend(&out, ":", place.line + 1, ":", place.column + 1);
    }
    absl::StrAppend(&out, remark.applied ? ": remark: " : ": missed: ", remark.pass, ": ",
                    remark.rule);
    if (!remark.instruction.empty()) absl::StrAppend(&out, " on '", remark.instruction, "'");
    absl::StrAppend(&out, remark.message.empty() ? "" : ": ", remark.message, "\n");
  }
  return out;
}

std::string render_reports(const PassResult& result) {
  std::string out;
  for (const PassReport& report : result.reports) {
    out += report.log;
    if (!report.verdict.empty()) absl::StrAppend(&out, report.pass, ": ", report.verdict, "\n");
  }
  return out;
}

std::string render_times(const PassResult& result) {
  struct Row {
    std::string pass;
    double seconds = 0;
    int runs = 0, changes = 0;
  };
  std::vector<Row> rows;
  Row total{"total"};
  for (const PassReport& report : result.reports) {
    auto row = std::ranges::find(rows, report.pass, &Row::pass);
    if (row == rows.end()) row = rows.insert(row, {report.pass});
    for (Row* sum : {&*row, &total}) {
      sum->seconds += report.seconds;
      sum->runs += 1;
      sum->changes += report.changed ? 1 : 0;
    }
  }
  rows.push_back(total);
  std::string out = "        ms  runs  changed  pass\n";
  for (const Row& row : rows) {
    absl::StrAppendFormat(&out, "%10.3f  %4d  %7d  %s\n", row.seconds * 1000, row.runs, row.changes,
                          row.pass);
  }
  return out;
}

}  // namespace hlod
