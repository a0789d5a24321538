// Findings hold no file name, so one record serves every copy of a file.
#pragma once

#include <vector>

#include "cli/findings.h"
#include "support/record.h"

namespace hlod {

void write_findings(RecordWriter& record, const std::vector<Finding>& findings);
std::vector<Finding> read_findings(RecordReader& record);

}  // namespace hlod
