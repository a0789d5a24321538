#include "daemon/reports/values.h"

namespace hlod {

ValueSite::ValueSite(Subject& subject, Position position)
    : site(subject.site_of(position.instruction)),
      value(position_text(subject.module(), position)) {
  const Shape& part = subject.module()[position.instruction].shape.subshape(position.node);
  shape = part.is_tuple() ? "tuple" : part.text();
}

Json ValueSite::json() const {
  Json json = site.json();
  json.set("value", value).set("shape", shape);
  return json;
}

const char* kind_of(const Allocation& allocation) {
  if (allocation.is_parameter) return allocation.is_output ? "parameter and output" : "parameter";
  if (allocation.is_output) return "output";
  return allocation.is_constant ? "constant" : "temporary";
}

}  // namespace hlod
