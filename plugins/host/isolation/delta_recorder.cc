#include "plugins/host/isolation/delta_recorder.h"

#include "plugins/host/api/ir_invariants.h"
#include "support/error.h"

namespace hlod {

DeltaRecorder::DeltaRecorder(const Module& module, const Translations& ids, bool wants_steps)
    : module_(module), ids_(ids), all_(module, ChangeFeed::kFromNow) {
  if (wants_steps) step_.emplace(module, ChangeFeed::kFromNow);
}

void DeltaRecorder::end_step() {
  // Each step repeats a wide tuple that it touches.
  constexpr size_t kMostBytes = size_t{16} << 20;
  if (!step_) return;
  const ChangeSet changes = step_->take();
  try {
    check_invariants(module_, changes);
  } catch (const Error&) {
    return step_.reset();
  }
  step_bytes_ += steps_.emplace_back(encode(changes)).size();
  if (step_bytes_ > kMostBytes) step_.reset();
}

std::vector<std::string> DeltaRecorder::finish() {
  end_step();
  return step_ ? std::move(steps_) : std::vector{encode(all_.take())};
}

std::string DeltaRecorder::encode(const ChangeSet& changes) const {
  RecordWriter out;
  write_delta(out, module_, changes, ids_);
  return out.bytes();
}

}  // namespace hlod
