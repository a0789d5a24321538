#include "daemon/workspace/unit.h"

#include <utility>

#include "analysis/memory/marks.h"
#include "daemon/workspace/proto_source.h"
#include "ir/proto/text_form.h"
#include "support/error.h"
#include "support/huge_pages.h"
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

Unit::Unit(FileContent content) : failure_(std::move(content.failure)) {
  if (content.format == ModuleFormat::kText) {
    module_ = &document_.emplace(std::move(content.bytes)).module();
    return;
  }
  try {
    proto_ = std::make_unique<ProtoSource>(std::move(content.bytes));
    module_ = proto_->module();
  } catch (const Error& error) {
    failure_ = error.what();
    module_ = &document_.emplace("").module();
  }
}

Unit::Unit(std::string text) : Unit(FileContent{std::move(text)}) {}

Unit::~Unit() = default;

const Document& Unit::document() const {
  if (!document_) document_.emplace(text_form_of_proto(proto_->module_bytes()));
  return *document_;
}

void Unit::bind_to_text() {
  if (module_ == &document().module()) return;
  attachments_ = std::make_unique<Attachments>();
  analyses_.reset();
  layout_verifier_.reset();
  verifier_.reset();
  proto_->hand_over(*document_);
  module_ = &document_->module();
}

void Unit::replace(Span span, std::string_view text) {
  bind_to_text();
  document_->replace(span, text);
  is_edited_ = true;
}

std::vector<Diagnostic> Unit::syntax_diagnostics() const {
  if (!is_edited_ && !failure_.empty()) return {{.code = "unreadable", .message = failure_}};
  if (!is_edited_ && proto_ && !proto_->has_unknowns()) return {};
  return document().diagnostics();
}

size_t Unit::bytes_held() const {
  return proto_bytes().size() + (document_ ? document_->size() : 0);
}

std::string_view Unit::proto_bytes() const { return proto_ ? proto_->bytes() : ""; }

std::string_view Unit::original_proto() const { return proto_ ? proto_->module_bytes() : ""; }

const BufferAssignment* Unit::assignment() {
  return proto_ && !is_edited_ ? proto_->assignment() : nullptr;
}

Verifier& Unit::verifier(VerifierOptions options) {
  std::optional<Verifier>& verifier = options.layout_sensitive ? layout_verifier_ : verifier_;
  if (!verifier) verifier.emplace(module(), options);
  verifier->update();
  return *verifier;
}

Analyses& Unit::analyses() {
  if (!analyses_) {
    constexpr size_t kBytesPerInstruction = 64;  // More where there are many loops.
    const HeapForecast heap(module().instruction_count() * kBytesPerInstruction);
    analyses_.emplace(module());
  }
  analyses_->update();
  return *analyses_;
}

void Unit::verify_and_analyze() {
  constexpr WorkEstimate kVerifyingAnInstruction(500);
  const bool is_new = !verifier_;  // Later updates follow the edit, and are short.
  const Module::SharedRead reading(module());
  Task verifying((is_new ? module().instruction_count() : 0) * kVerifyingAnInstruction, [&] {
    verifier();
    if (is_new) attachments_->get<MarkChecker>(module()).can_check();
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
  const Document::Work parser = document_ ? document_->work() : Document::Work();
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
