#include "ir/core/device_order.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace hlod {

DeviceOrder::DeviceOrder(IntSpan sizes, IntSpan permutation) {
  Ints steps(sizes.size(), 1);
  for (size_t d = sizes.size(); d-- > 1;) steps[d - 1] = steps[d] * sizes[d];
  for (const int64_t d : permutation) append(Loop{sizes[d], steps[d]});
}

void DeviceOrder::append(Loop loop) {
  if (loop.size == 1) return;
  if (!loops_.empty() && loops_.back().step == loop.size * loop.step) {
    loops_.back() = {loops_.back().size * loop.size, loop.step};
  } else {
    loops_.push_back(loop);
  }
}

void DeviceOrder::append(const DeviceOrder& inner) {
  for (const Loop loop : inner.loops_) append(loop);
}

int64_t DeviceOrder::count() const {
  int64_t count = 1;
  for (const Loop loop : loops_) count *= loop.size;
  return count;
}

Ints DeviceOrder::devices() const {
  Ints devices = {0};
  for (const Loop loop : loops_) {
    for (const int64_t start : std::exchange(devices, {})) {
      for (int64_t i = 0; i < loop.size; ++i) devices.push_back(start + i * loop.step);
    }
  }
  return devices;
}

Ints DeviceOrder::permutation() const {
  if (loops_.empty()) return {0};
  Ints permutation;
  for (const Loop loop : loops_) {
    permutation.push_back(
        std::ranges::count_if(loops_, [&](Loop other) { return other.step > loop.step; }));
  }
  return permutation;
}

Ints DeviceOrder::sizes() const {
  const Ints places = permutation();
  Ints sizes(places.size(), 1);
  for (size_t i = 0; i < loops_.size(); ++i) sizes[places[i]] = loops_[i].size;
  return sizes;
}

std::string DeviceOrder::text() const {
  std::string text = "[" + absl::StrJoin(sizes(), ",") + "]";
  if (loops_.size() > 1) text += "T(" + absl::StrJoin(permutation(), ",") + ")";
  return text;
}

std::optional<DeviceOrder> DeviceOrder::take_runs(int64_t length) {
  std::vector<Loop> outer = loops_;
  DeviceOrder inner;
  while (length > 1) {
    if (outer.empty()) return std::nullopt;
    Loop& last = outer.back();
    const int64_t taken = std::min(length, last.size);
    if (length % taken != 0 || last.size % taken != 0) return std::nullopt;
    inner.loops_.insert(inner.loops_.begin(), {taken, last.step});
    last = {last.size / taken, last.step * taken};
    if (last.size == 1) outer.pop_back();
    length /= taken;
  }
  loops_ = std::move(outer);
  return inner;
}

void DeviceOrder::sort() {
  std::ranges::sort(loops_, std::greater<>(), &Loop::step);
  for (const Loop loop : std::exchange(loops_, {})) append(loop);
}

}  // namespace hlod
