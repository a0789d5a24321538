// The only place where hlod reads its own JSON back.
#pragma once

#include <cstdint>
#include <string>

#include "daemon/reports/report.h"

namespace hlod {

// Of any format version up to ours. Throws Error, with `name` in it, unless it is a report of
// that kind.
Baseline read_baseline(const ReportKind& kind, Field json, const std::string& name);

// A total or one of its parts. Throws RpcError unless it is between zero and kMostBytes.
int64_t baseline_amount(Field field);

}  // namespace hlod
