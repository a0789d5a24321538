// A document's text, and edits to it.

#include "ir/document/document.h"

#include <algorithm>

#include "ir/core/limits.h"
#include "ir/document/document_state.h"
#include "ir/document/reparser.h"

namespace hlod {
namespace {

void check_size(size_t bytes) {
  if (bytes > limits::kFileBytes) throw Error("a module's text may be at most 2 GiB");
}

size_t next_line(std::string_view text, size_t at) {
  const size_t end = find_line_end(text, at);
  return std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size());
}

// The segments that an edit damages, with their new text.
struct Window {
  SegmentId before, after;
  std::string text;
  std::vector<Segmenter::Piece> pieces;

  // Says whether the next segment can still start where it does.
  bool cut() {
    pieces.clear();
    Segmenter segmenter(text);
    while (!segmenter.at_end()) pieces.push_back(segmenter.next());
    return segmenter.is_closed();
  }
};

Window damaged_window(const Document::State& state, Span span, std::string_view replacement) {
  const SegmentTree& tree = state.tree;
  Window window;
  if (const SegmentId first = tree.at_offset(span.begin)) {
    const SegmentId last = span.end > span.begin ? tree.at_offset(span.end - 1) : first;
    window.before = tree.previous(first);
    window.after = tree.next(last);
    window.text.append(state[first].text().substr(0, span.begin - state.offset_of(first)))
        .append(replacement)
        .append(state[last].text().substr(span.end - state.offset_of(last)));
  } else {
    window.text = replacement;
  }
  const auto absorb_next = [&] {
    window.text += state[window.after].text();
    window.after = tree.next(window.after);
  };
  if (window.after && !window.text.empty() && !is_line_end(window.text.back())) absorb_next();
  if (window.before && !window.text.empty() && !starts_segment(window.text)) {
    window.text.insert(0, state[window.before].text());
    window.before = tree.previous(window.before);
  }
  // A comment that was just opened runs on. Doubling keeps the repeated scans linear.
  while (!window.cut() && window.after) {
    for (const size_t goal = 2 * window.text.size(); window.after && window.text.size() < goal;) {
      absorb_next();
    }
  }
  return window;
}

}  // namespace

Document::Document(std::string text) : state_(std::make_unique<State>()) {
  check_size(text.size());
  state_->opened_text = std::move(text);
  Reparser(*state_).read_opened_text();
}

Document::~Document() = default;

const Module& Document::module() const { return state_->module; }

Module& Document::module() { return state_->module; }

void Document::replace(Span span, std::string_view text) {
  if (span.begin > span.end || span.end > size()) throw Error("the edit lies outside the text");
  check_size(size() - (span.end - span.begin) + text.size());
  State& state = *state_;
  SegmentTree& tree = state.tree;
  const Window window = damaged_window(state, span, text);
  const auto last_old = [&] { return window.after ? tree.previous(window.after) : tree.last(); };

  Reparser reparser(state);
  const ComputationId old_open = last_old() ? state[last_old()].open_after : ComputationId{};
  for (SegmentId id = last_old(); id != window.before; id = last_old()) {
    reparser.retire(id);
    tree.erase(id);
    state.edited_texts.erase(id);
  }
  std::vector<SegmentId> fresh;
  std::string_view rest = window.text;
  for (const Segmenter::Piece& piece : window.pieces) {
    const SegmentId id = fresh.emplace_back(tree.insert(piece, window.after));
    const std::string& own =
        state.edited_texts.emplace(id, rest.substr(0, piece.bytes)).first->second;
    Segment& segment = state[id];  // New, or cleared when it was retired.
    segment.characters = own.data();
    segment.size = piece.bytes;
    segment.open_after = {};
    segment.is_edited = true;
    rest.remove_prefix(piece.bytes);
  }
  reparser.run(window.before, fresh, window.after, old_open);
}

size_t Document::size() const { return state_->tree.total().bytes; }

size_t Document::line_count() const { return size_t{state_->tree.total().line_ends} + 1; }

std::string Document::text() const { return text({0, size()}); }

std::string Document::text(Span span) const {
  std::string out;
  span.end = std::min(span.end, size());
  if (span.begin >= span.end) return out;
  const size_t wanted = span.end - span.begin;
  out.reserve(wanted);
  SegmentId id = state_->tree.at_offset(span.begin);
  for (size_t skip = span.begin - state_->offset_of(id); out.size() < wanted;
       skip = 0, id = state_->tree.next(id)) {
    out += (*state_)[id].text().substr(skip, wanted - out.size());
  }
  return out;
}

size_t Document::line_start(size_t number) const {
  if (number >= line_count() || size() == 0) return size();
  const SegmentId id = state_->tree.at_line(number);
  const SegmentTree::Length start = state_->tree.start(id);
  size_t at = 0;
  for (size_t line = start.line_ends; line < number; ++line)
    at = next_line((*state_)[id].text(), at);
  return start.bytes + at;
}

std::string_view Document::line(size_t number) const {
  const size_t offset = line_start(number);
  if (offset == size()) return {};
  const SegmentId id = state_->tree.at_offset(offset);
  const std::string_view rest = (*state_)[id].text().substr(offset - state_->offset_of(id));
  return rest.substr(0, find_line_end(rest, 0));
}

LineColumn Document::position_of(size_t offset) const {
  const SegmentId id = state_->tree.at_offset(offset);
  if (!id) return {};
  const SegmentTree::Length start = state_->tree.start(id);
  const std::string_view text = (*state_)[id].text();
  const size_t target = std::min(offset - start.bytes, text.size());
  size_t line = start.line_ends;
  size_t at = 0;
  for (; find_line_end(text.substr(0, target), at) < target && next_line(text, at) <= target;
       ++line) {
    at = next_line(text, at);
  }
  return {line, target - at};
}

Document::Work Document::work() const { return state_->work; }

}  // namespace hlod
