#include "ir/document/segment.h"

#include <algorithm>

namespace hlod {

static_assert(sizeof(Segment) <= 32);

Segment::Entries Segment::entries() const {
  if (form_ == kEmpty) return {};
  if (form_ == kSpilled) return spilled_->entries;
  return {{LocalSpan({bounds_[0], bounds_[1]}), LocalSpan({bounds_[2], bounds_[3]}), id_, kind_}};
}

void Segment::add(const Entry& entry) {
  if (form_ != kEmpty || std::max(entry.span.end, entry.name.end) > UINT16_MAX) {
    return spill().entries.push_back(entry);
  }
  const auto narrow = [](uint32_t offset) { return static_cast<uint16_t>(offset); };
  bounds_ = {narrow(entry.span.begin), narrow(entry.span.end), narrow(entry.name.begin),
             narrow(entry.name.end)};
  id_ = entry.id;
  kind_ = entry.kind;
  form_ = kOneEntry;
}

SegmentExtras& Segment::make_extras() {
  std::unique_ptr<SegmentExtras>& extras = spill().extras;
  if (!extras) extras = std::make_unique<SegmentExtras>();
  return *extras;
}

std::unique_ptr<SegmentExtras> Segment::clear() {
  if (std::exchange(form_, kEmpty) != kSpilled) return nullptr;
  const std::unique_ptr<Spilled> spilled(spilled_);
  return std::move(spilled->extras);
}

Segment::Spilled& Segment::spill() {
  if (form_ != kSpilled) {
    spilled_ = new Spilled{entries()};
    form_ = kSpilled;
  }
  return *spilled_;
}

}  // namespace hlod
