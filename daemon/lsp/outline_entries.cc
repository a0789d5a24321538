#include "daemon/lsp/outline_entries.h"

#include <utility>

#include "daemon/lsp/wording.h"

namespace hlod {
namespace {

// Each entry is held against each edit, so more would cost as much as starting again.
constexpr size_t kMostLineEdits = 256;

}  // namespace

void LineHistory::add(const LineEdit& edit) {
  edits_.push_back(edit);
  if (edits_.size() <= kMostLineEdits) return;
  edits_.pop_front();
  ++forgotten_;
}

void LineHistory::forget() {
  forgotten_ = now() + 1;
  edits_.clear();
}

std::optional<ptrdiff_t> LineHistory::shift(Range lines, uint64_t since) const {
  if (since < forgotten_) return std::nullopt;
  ptrdiff_t total = 0;
  for (size_t i = since - forgotten_; i < edits_.size(); ++i) {
    const LineEdit& edit = edits_[i];
    if (edit.first > lines.last) continue;
    if (edit.last >= lines.first) return std::nullopt;
    lines.first += edit.growth;
    if (lines.last != SIZE_MAX) lines.last += edit.growth;
    total += edit.growth;
  }
  return total;
}

std::optional<OutlineEntry> make_outline_entry(const View& view, Symbol symbol) {
  const Module& module = view.module();
  const auto [instruction, computation] = symbol;
  const std::string name = name_of(module, symbol);
  const std::optional<Span> extent =
      instruction ? view.document().span_of(instruction) : view.document().span_of(computation);
  if (name.empty() || !extent) return std::nullopt;
  const Span name_span = definition_of(view.document(), symbol);
  const std::string detail = instruction ? shape_summary(module[instruction].shape)
                                         : counted(module.size(computation), "instruction");
  return OutlineEntry{.name = Json(name).dump(),
                      .detail = Json(detail).dump(),
                      .start = view.line_and_character(extent->begin),
                      .name_start = view.line_and_character(name_span.begin),
                      .name_end = view.line_and_character(name_span.end),
                      .end = view.line_and_character(extent->end)};
}

void OutlineEntries::begin() {
  const ChangeSet changes = feed_.take();
  for (const InstructionId id : changes.instructions) instructions_.by_index.erase(id.index);
  for (const ComputationId id : changes.computations) computations_.by_index.erase(id.index);
  instructions_.previous = computations_.previous = nullptr;
}

const OutlineEntry* OutlineEntries::next(const View& view, Symbol symbol,
                                         const LineHistory& history) {
  Series& series = symbol.instruction ? instructions_ : computations_;
  const uint32_t index = symbol.instruction ? symbol.instruction.index : symbol.computation.index;
  const size_t count = symbol.computation ? view.module().size(symbol.computation) : 0;
  const auto [place, is_new] = series.by_index.try_emplace(index);
  Kept& kept = place->second;
  OutlineEntry& entry = kept.entry;
  const bool may_be_current = !is_new && kept.instruction_count == count;
  if (const auto shift =
          may_be_current ? history.shift(kept.neighbourhood, kept.time) : std::nullopt) {
    for (LineColumn* at : {&entry.start, &entry.name_start, &entry.name_end, &entry.end}) {
      at->line += *shift;
    }
  } else if (std::optional<OutlineEntry> made = make_outline_entry(view, symbol)) {
    ++work_;
    entry = std::move(*made);
  } else {
    series.by_index.erase(place);
    return nullptr;
  }
  kept.instruction_count = count;
  kept.time = history.now();
  kept.neighbourhood = {.first = series.previous ? series.previous->entry.end.line : 0};
  if (series.previous) series.previous->neighbourhood.last = entry.start.line;
  series.previous = &kept;
  return &entry;
}

}  // namespace hlod
