// What layouts add to the memory report: memory spaces, and the padding of tiles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/memory/padding.h"
#include "analysis/memory/plan.h"
#include "daemon/reports/listing.h"
#include "daemon/reports/subject.h"
#include "protocol/json.h"

namespace hlod {

Json spaces_json(const MemoryProfile& profile);
Section spaces_section(const MemoryProfile& profile);

int64_t padding_bytes(const std::vector<Padding>& padded);
Json padding_json(Subject& subject, const std::vector<Padding>& padded);
Section padding_section(Subject& subject, const std::vector<Padding>& padded, size_t top);

}  // namespace hlod
