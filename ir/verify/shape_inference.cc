#include "ir/verify/shape_inference.h"

#include "ir/error.h"
#include "ir/verify/rules/rules.h"

namespace hlod {

std::optional<Shape> infer_shape(const Module& module, const Instruction& instruction) {
  verify::Findings findings;
  verify::Check check(module, instruction, findings);
  verify::apply_rule(check);
  for (const verify::Finding& finding : findings) {
    if (finding.fault.severity == Severity::kError) throw Error(finding.fault.message);
  }
  return check.inferred();
}

}  // namespace hlod
