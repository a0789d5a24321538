#include "daemon/workspace/unit.h"

#include "analysis/memory/marks.h"
#include "support/threads.h"

namespace hlod {

WorkCounts& WorkCounts::operator+=(const WorkCounts& other) {
  for (const WorkCounter& counter : kWorkCounters) this->*counter.count += other.*counter.count;
  return *this;
}

WorkCounts& WorkCounts::operator-=(const WorkCounts& other) {
  for (const WorkCounter& counter : kWorkCounters) this->*counter.count -= other.*counter.count;
  return *this;
}

Verifier& Unit::verifier(VerifierOptions options) {
  std::optional<Verifier>& verifier = options.layout_sensitive ? layout_verifier_ : verifier_;
  if (!verifier) verifier.emplace(module(), options);
  verifier->update();
  return *verifier;
}

Analyses& Unit::analyses() {
  if (!analyses_) analyses_.emplace(module());
  analyses_->update();
  return *analyses_;
}

void Unit::verify_and_analyze() {
  constexpr WorkEstimate kVerifyingAnInstruction(500);
  const bool is_new = !verifier_;  // Later updates follow the edit, and are short.
  const Module::SharedRead reading(module());
  Task verifying((is_new ? module().instruction_count() : 0) * kVerifyingAnInstruction, [&] {
    verifier();
    if (is_new) attachments_.get<MarkChecker>(module()).can_check();
  });
  analyses();
  verifying.wait();
}

Diagnostic Unit::in_file(Diagnostic diagnostic) const {
  diagnostic.where = in_file(diagnostic.where);
  for (Diagnostic::Related& related : diagnostic.related) related.where = in_file(related.where);
  return diagnostic;
}

WorkCounts Unit::work() const {
  const Document::Work parser = document_.work();
  const Analyses::Work analyses = analyses_ ? analyses_->work() : Analyses::Work();
  return {.bytes_parsed = parser.bytes_parsed,
          .statements_parsed = parser.statements_parsed,
          .verified = (verifier_ ? verifier_->work() : 0) +
                      (layout_verifier_ ? layout_verifier_->work() : 0),
          .dataflow = analyses.dataflow,
          .ssa = analyses.ssa,
          .points_to = analyses.points_to,
          .alias = analyses.alias};
}

}  // namespace hlod
