#include "ir/syntax/attributes/device_grid.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "ir/core/limits.h"

namespace hlod {
namespace {

// `[2,4]`
Ints read_sizes(Cursor& cursor) {
  const size_t begin = cursor.token_start();
  Ints sizes = cursor.integer_list('[', ']');
  if (sizes.empty() || std::ranges::min(sizes) < 1) {
    cursor.fail(begin, "a grid of devices needs dimensions, each of size 1 or more");
  }
  if (std::ssize(sizes) > 2 * limits::kRank) {
    cursor.fail(begin, absl::StrCat("more than ", 2 * limits::kRank, " dimensions of devices"));
  }
  int64_t product = 1;
  for (const int64_t size : sizes) {
    if (size > limits::kDevices / product) {
      cursor.fail(begin, absl::StrCat("more than ", limits::kDevices, " devices"));
    }
    product *= size;
  }
  return sizes;
}

DeviceOrder read_order(Cursor& cursor) {
  const Ints sizes = read_sizes(cursor);
  Ints identity(sizes.size());
  std::iota(identity.begin(), identity.end(), 0);
  // With the parenthesis, because the next instruction may be named `T`.
  Cursor ahead = cursor;
  if (!ahead.eat("T(")) {
    if (sizes.size() > 1) cursor.fail_expected("'T(' and a permutation of the dimensions");
    return {sizes, identity};
  }
  const size_t begin = cursor.token_start();
  cursor.expect('T');
  const Ints permutation = cursor.integer_list('(', ')');
  if (!std::ranges::is_permutation(permutation, identity)) {
    cursor.fail(begin, absl::StrCat("expected a permutation of the ", sizes.size(),
                                    " dimensions of [", absl::StrJoin(sizes, ","), "]"));
  }
  return {sizes, permutation};
}

}  // namespace

DeviceGrid DeviceGrid::read(Cursor& cursor) {
  const size_t begin = cursor.token_start();
  DeviceGrid grid;
  grid.dimensions = read_sizes(cursor);
  grid.read_devices(cursor, begin, cursor.eat("<="));
  return grid;
}

void DeviceGrid::read_devices(Cursor& cursor, size_t begin, bool is_iota) {
  if (is_iota) {
    order = read_order(cursor);
  } else {
    do {
      listed.push_back(cursor.integer());
    } while (cursor.eat(','));
  }
  const int64_t given = order ? order->count() : std::ssize(listed);
  if (given == count()) return;
  cursor.fail(begin, absl::StrCat("the dimensions [", absl::StrJoin(dimensions, ","), "] take ",
                                  count(), " devices, but ", given, " are given"));
}

int64_t DeviceGrid::count() const {
  return std::reduce(dimensions.begin(), dimensions.end(), int64_t{1}, std::multiplies<>());
}

std::string DeviceGrid::text() const {
  return absl::StrCat("[", absl::StrJoin(dimensions, ","), "]",
                      order ? "<=" + order->text() : absl::StrJoin(listed, ","));
}

bool DeviceGrid::list_devices() {
  if (!order) return true;
  if (order->count() > limits::kSpelledOutDevices) return false;
  listed = order->devices();
  order.reset();
  return true;
}

// Keeps the short notation, if the dimensions that move fall on its loops.
bool DeviceGrid::transpose_order(IntSpan permutation) {
  size_t fixed = 0;
  while (fixed < permutation.size() && permutation[fixed] == static_cast<int64_t>(fixed)) ++fixed;
  DeviceOrder result = *order;
  std::vector<DeviceOrder> parts(dimensions.size());
  for (size_t d = dimensions.size(); d-- > fixed;) {
    const std::optional<DeviceOrder> part = result.take_runs(dimensions[d]);
    if (!part) return false;
    parts[d] = *part;
  }
  for (const int64_t d : permutation.subspan(fixed)) result.append(parts[d]);
  order = result;
  return true;
}

bool DeviceGrid::transpose(IntSpan permutation) {
  if (!order || !transpose_order(permutation)) {
    if (!list_devices()) return false;
    Ints moved = DeviceOrder(dimensions, permutation).devices();
    for (int64_t& device : moved) device = listed[device];
    listed = std::move(moved);
  }
  const Ints former = dimensions;
  for (size_t d = 0; d < former.size(); ++d) dimensions[d] = former[permutation[d]];
  return true;
}

void DeviceGrid::sort_along_last_dimension() {
  const int64_t length = dimensions.back();
  if (std::optional<DeviceOrder> run = order ? order->take_runs(length) : std::nullopt) {
    run->sort();
    order->append(*run);
    return;
  }
  if (!list_devices()) return;
  for (auto run = listed.begin(); run != listed.end(); run += length) std::sort(run, run + length);
}

}  // namespace hlod
