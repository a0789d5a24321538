#include "ir/document/parse_ahead.h"

#include <absl/cleanup/cleanup.h>

#include <chrono>
#include <memory>
#include <thread>

namespace hlod {
namespace {

constexpr WorkEstimate kParsingAByte(10);
constexpr size_t kBatchSize = 128;
constexpr std::chrono::milliseconds kLongestSpin(1);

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
    : unsegmented_(text),
      segmenter_(text),
      caches_(caches),
      producer_(text.size() * kParsingAByte, [this] { produce(); }) {}

ParseAhead::~ParseAhead() {
  has_ended_ = true;
  announce();
}

void ParseAhead::announce() {
  const MutexLock lock(mutex_);
  progress_.notify_one();
}

// The other side is seldom far behind, and waking an idle core takes as long as several batches.
void ParseAhead::wait_until(auto is_ready) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestSpin;
  while (!is_ready() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  if (is_ready()) return;
  MutexLock lock(mutex_);
  progress_.wait(lock.native(), is_ready);
}

ParseAhead::Batch* ParseAhead::next() {
  if (!producer_.is_concurrent()) return fill(batches_[0]) ? batches_.data() : nullptr;
  returned_ = handed_out_;
  announce();
  wait_until([&] { return has_ended_ || filled_ > handed_out_; });
  if (filled_ > handed_out_) return &batches_[handed_out_++ % batches_.size()];
  producer_.wait();  // For what it threw.
  return nullptr;
}

void ParseAhead::produce() {
  const absl::Cleanup end = [&] {
    has_ended_ = true;
    announce();
  };
  while (!has_ended_ && fill(batches_[filled_ % batches_.size()])) {
    ++filled_;
    announce();
    wait_until([&] { return has_ended_ || filled_ - returned_ < batches_.size(); });
  }
}

// False if there was nothing left.
bool ParseAhead::fill(Batch& batch) {
  batch.steps.clear();
  batch.segments.clear();
  batch.references.clear();
  batch.names.clear();
  batch.parsed_count = 0;
  while (batch.steps.size() < kBatchSize && add_step(batch)) {
  }
  return !batch.steps.empty();
}

bool ParseAhead::add_step(Batch& batch) {
  const bool starts_segment = !parser_ || parser_->at_end();
  if (starts_segment) {
    if (unsegmented_.empty()) return false;
    segment_ = unsegmented_.substr(0, batch.segments.emplace_back(segmenter_.next()).bytes);
    unsegmented_.remove_prefix(segment_.size());
    parser_.emplace(segment_, caches_, diagnostics_);
  }
  Step& step = batch.steps.emplace_back(Step{starts_segment});
  if (parser_->at_end()) return true;
  step.repeat = repeats_.find(segment_, parser_->offset());
  Span name = step.repeat.name.from(0);
  if (step.repeat.pattern != nullptr) {
    parser_->skip_to(step.repeat.span.end);
    for (const LocalSpan reference : repeats_.references()) batch.references.push_back(reference);
  } else {
    step.parsed = &parse(batch);
    name = step.parsed->statement.name;
  }
  batch.names.push_back(segment_.substr(name.begin, name.end - name.begin));
  return true;
}

ParseAhead::Parsed& ParseAhead::parse(Batch& batch) {
  if (batch.parsed_count == batch.parsed.size()) batch.parsed.emplace_back();
  Parsed& parsed = batch.parsed[batch.parsed_count++];
  recycle(parsed.statement);
  parser_->next(parsed.statement);
  if (diagnostics_.empty()) repeats_.learn(parsed.statement, parser_->offset());
  parsed.diagnostics = std::exchange(diagnostics_, {});
  return parsed;
}

}  // namespace hlod
