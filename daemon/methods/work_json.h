#pragma once

#include "daemon/workspace/unit.h"
#include "protocol/json.h"

namespace hlod {

inline Json work_json(const WorkCounts& work) {
  Json json;
  for (const WorkCounter& counter : kWorkCounters) json.set(counter.name, work.*counter.count);
  return json;
}

}  // namespace hlod
