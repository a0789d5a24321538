// Passes, calls and outcomes as they travel between the daemon and its workers.
#pragma once

#include <vector>

#include "plugins/host/pass.h"
#include "support/record.h"

namespace hlod {

void write(RecordWriter& out, const std::vector<PassInfo>& passes);
std::vector<PassInfo> read_passes(RecordReader& in);
void write(RecordWriter& out, const PassCall& call);
PassCall read_call(RecordReader& in);
void write(RecordWriter& out, const PassOutcome& outcome);
PassOutcome read_outcome(RecordReader& in);

}  // namespace hlod
