// Buffers and the values in them, as reports name them.
#pragma once

#include <string>

#include "analysis/flow/position.h"
#include "analysis/memory/plan.h"
#include "daemon/reports/subject.h"
#include "protocol/json.h"

namespace hlod {

// A part of an instruction's result.
struct ValueSite {
  ValueSite(Subject& subject, Position position);

  Json json() const;  // The site's fields, `value` and `shape`.

  Site site;
  std::string value, shape;  // "fusion.2{1}", "f32[8]{0}"
};

const char* kind_of(const Allocation& allocation);  // "temporary", "parameter" and so on.

}  // namespace hlod
