#include "cli/caching/findings_record.h"

namespace hlod {
namespace {

void write_place(RecordWriter& record, const Place& place) {
  record.number(place.begin.line).number(place.begin.column);
  record.number(place.end.line).number(place.end.column);
  record.number(place.utf16_begin).number(place.utf16_end).text(place.excerpt);
}

Place read_place(RecordReader& record) {
  return {.begin = {record.number(), record.number()},
          .end = {record.number(), record.number()},
          .utf16_begin = record.number(),
          .utf16_end = record.number(),
          .excerpt = record.text()};
}

}  // namespace

void write_findings(RecordWriter& record, const std::vector<Finding>& findings) {
  record.number(findings.size());
  for (const Finding& finding : findings) {
    write_place(record, finding.where);
    record.number(static_cast<uint64_t>(finding.severity)).text(finding.code).text(finding.message);
    record.number(finding.related.size());
    for (const Finding::Related& related : finding.related) {
      write_place(record, related.where);
      record.text(related.message);
    }
    record.number(finding.fix.has_value());
    if (finding.fix) record.text(*finding.fix);
  }
}

std::vector<Finding> read_findings(RecordReader& record) {
  std::vector<Finding> findings(record.number());
  for (Finding& finding : findings) {
    finding.where = read_place(record);
    finding.severity = static_cast<Severity>(record.number());
    finding.code = record.text();
    finding.message = record.text();
    finding.related.resize(record.number());
    for (Finding::Related& related : finding.related) {
      related = {read_place(record), record.text()};
    }
    if (record.flag()) finding.fix = record.text();
  }
  return findings;
}

}  // namespace hlod
