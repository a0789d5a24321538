#include "daemon/workspace/unit.h"

#include <future>

#include "analysis/memory/marks.h"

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
  constexpr size_t kInstructionsWorthAThread = 2000;
  if (!verifier_ && module().instruction_count() >= kInstructionsWorthAThread) {
    // They only read the module, once they have subscribed and its parameters are sorted.
    for (const ComputationId id : module().computations()) module().parameters(id);
    verifier_.emplace(module());
    MarkChecker& marks = attachments_.get<MarkChecker>(module());
    std::future<void> verified = std::async([&] {
      verifier_->update();
      marks.can_check();
    });
    analyses();
    verified.get();
  }
  verifier();
  analyses();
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
