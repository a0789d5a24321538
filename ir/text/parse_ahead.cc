#include "ir/text/parse_ahead.h"

#include <absl/cleanup/cleanup.h>

#include <memory>

namespace hlod {
namespace {

constexpr size_t kBytesWorthAThread = 100'000;
constexpr size_t kBatchSize = 64;

// Empties a statement, but keeps the room of the lists that nearly every instruction has.
void recycle(Statement& statement) {
  Operation& operation = statement.operation;
  auto operands = std::move(operation.operands);
  auto callees = std::move(operation.callees);
  auto attributes = std::move(operation.attributes);
  std::destroy_at(&statement);
  std::construct_at(&statement);
  (operation.operands = std::move(operands)).clear();
  (operation.callees = std::move(callees)).clear();
  (operation.attributes = std::move(attributes)).clear();
}

}  // namespace

ParseAhead::ParseAhead(std::string_view text, ParseCaches& caches)
    : unsegmented_(text), segmenter_(text), caches_(caches) {
  if (text.size() >= kBytesWorthAThread) {
    producer_ = std::async(std::launch::async, &ParseAhead::produce, this);
  }
}

ParseAhead::~ParseAhead() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  progress_.notify_one();
}

std::span<ParseAhead::Step> ParseAhead::next() {
  if (!producer_.valid()) {
    fill(batches_[0]);
    return {batches_[0].steps.data(), batches_[0].size};
  }
  std::unique_lock lock(mutex_);
  returned_ = handed_out_;
  // Waking a thread costs as much as a batch, so each side lets half of the ring gather first.
  const size_t half = batches_.size() / 2;
  if (filled_ - returned_ == half) progress_.notify_one();
  if (filled_ == returned_) {
    progress_.wait(lock, [&] { return has_ended_ || filled_ - returned_ >= half; });
  }
  if (filled_ == returned_) {
    producer_.get();  // For what it threw.
    return {};
  }
  Batch& batch = batches_[handed_out_++ % batches_.size()];
  return {batch.steps.data(), batch.size};
}

void ParseAhead::produce() {
  const absl::Cleanup end = [&] {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
    progress_.notify_one();
  };
  const size_t half = batches_.size() / 2;
  while (fill(batches_[filled_ % batches_.size()])) {
    std::unique_lock lock(mutex_);
    if (++filled_ - returned_ == half) progress_.notify_one();
    if (filled_ - returned_ == batches_.size()) {
      progress_.wait(lock, [&] { return has_ended_ || filled_ - returned_ <= half; });
    }
    if (has_ended_) return;
  }
}

// False if there was nothing left.
bool ParseAhead::fill(Batch& batch) {
  batch.steps.reserve(kBatchSize);
  for (batch.size = 0; batch.size < kBatchSize; ++batch.size) {
    if (batch.size == batch.steps.size()) batch.steps.emplace_back();
    if (!parse_step(batch.steps[batch.size])) break;
  }
  return batch.size > 0;
}

bool ParseAhead::parse_step(Step& step) {
  step.new_segment = {};
  if (!parser_ || parser_->at_end()) {
    if (unsegmented_.empty()) return false;
    step.new_segment = segmenter_.next();
    segment_ = unsegmented_.substr(0, step.new_segment.bytes);
    parser_.emplace(segment_, caches_, diagnostics_);
    unsegmented_.remove_prefix(step.new_segment.bytes);
  }
  step.has_statement = !parser_->at_end();
  if (!step.has_statement) return true;
  recycle(step.statement);
  parser_->next(step.statement);
  const Span name = step.statement.name;
  step.name = segment_.substr(name.begin, name.end - name.begin);
  step.diagnostics = std::exchange(diagnostics_, {});
  return true;
}

}  // namespace hlod
