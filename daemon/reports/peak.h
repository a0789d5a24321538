// The peak of a plan, as the memory report shows it.
#pragma once

#include <cstdint>

#include "analysis/memory/plan.h"
#include "daemon/reports/groups.h"
#include "daemon/reports/listing.h"
#include "daemon/reports/options.h"
#include "daemon/reports/subject.h"
#include "protocol/json.h"

namespace hlod {

// It refers to its arguments.
class PeakView {
 public:
  // Where a buffer lies is known only of a packed plan.
  enum Detail : uint8_t { kLargestBuffers, kAllWithPlaces };

  PeakView(Subject& subject, const MemoryPlan& plan, const MemoryPeak& peak,
           const ReportOptions& options, Detail detail)
      : subject_(subject), plan_(plan), peak_(peak), options_(options), detail_(detail) {}

  int64_t bytes() const;
  // `steps`, `peak` and `groups`.
  void add_fields(Json& json) const;
  Section section() const;

 private:
  Groups groups() const;
  Json json() const;

  Subject& subject_;
  const MemoryPlan& plan_;
  const MemoryPeak& peak_;
  const ReportOptions& options_;
  const Detail detail_;
};

}  // namespace hlod
