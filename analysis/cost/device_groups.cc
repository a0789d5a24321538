#include "analysis/cost/device_groups.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "ir/core/attribute_views.h"
#include "ir/core/limits.h"
#include "ir/syntax/attributes/replica_groups.h"
#include "ir/syntax/cursor.h"
#include "support/error.h"

namespace hlod {
namespace {

// The largest set of devices that the pairs connect.
Ints largest_ring(const std::vector<Ints>& pairs) {
  absl::flat_hash_map<int64_t, Ints> neighbours;
  for (const Ints& pair : pairs) {
    if (pair.size() != 2) continue;
    neighbours[pair[0]].push_back(pair[1]);
    neighbours[pair[1]].push_back(pair[0]);
  }
  absl::flat_hash_set<int64_t> seen;
  Ints largest;
  for (const Ints& pair : pairs) {
    if (pair.size() != 2 || !seen.insert(pair[0]).second) continue;
    Ints ring = {pair[0]};
    for (size_t i = 0; i < ring.size(); ++i) {
      for (const int64_t other : neighbours[ring[i]]) {
        if (seen.insert(other).second) ring.push_back(other);
      }
    }
    if (ring.size() > largest.size()) largest = std::move(ring);
  }
  return largest;
}

}  // namespace

DeviceGroups::DeviceGroups(const ModuleHeader& header) : counts_(device_counts_of(header)) {
  for (const auto& [key, value] : header.other_attributes) {
    if (key != "frontend_attributes") continue;
    try {
      read_mesh(value);
    } catch (const Error&) {  // A form that we do not know names no axes.
      mesh_.clear();
    }
  }
}

// Until it partitions the module, XLA keeps the user's mesh as `#sdy.mesh<["data"=2, "model"=4]>`.
// With several meshes, or another order of devices, nothing says which axes a group has.
void DeviceGroups::read_mesh(const std::string& frontend_attributes) {
  constexpr std::string_view kStart = "#sdy.mesh<[\"";
  const size_t start = frontend_attributes.find(kStart);
  if (start == std::string::npos || start != frontend_attributes.rfind(kStart)) return;
  Cursor cursor(frontend_attributes);
  cursor.seek(start + kStart.size() - 1);
  int64_t devices = 1;
  do {
    Axis& axis = mesh_.emplace_back();
    cursor.expect('"');
    axis.name = cursor.name("the name of an axis");
    cursor.expect('"');
    cursor.expect('=');
    axis.size = cursor.integer();
    if (axis.size < 1 || axis.size > limits::kDevices / devices) cursor.fail("too many devices");
    devices *= axis.size;
  } while (cursor.eat(','));
  if (!cursor.eat("]>")) mesh_.clear();
}

// None unless the devices are all that differ in just those axes.
std::vector<std::string> DeviceGroups::axes_spanned_by(const Ints& devices) const {
  std::vector<std::string> names;
  int64_t stride = 1, spanned = 1;
  for (auto axis = mesh_.rbegin(); axis != mesh_.rend(); stride *= axis->size, ++axis) {
    const auto differs = [&](int64_t device) {
      return device / stride % axis->size != devices[0] / stride % axis->size;
    };
    if (std::ranges::none_of(devices, differs)) continue;
    names.insert(names.begin(), axis->name);
    spanned *= axis->size;
  }
  return spanned == std::ssize(devices) ? names : std::vector<std::string>();
}

DeviceGroups::Group DeviceGroups::of(const Instruction& collective) const {
  const Attributes& attributes = collective.attributes;
  if (collective.opcode == Opcode::kRecv) return {2};
  if (attributes.has(Attr::kSourceTargetPairs)) {
    const Ints ring = largest_ring(int_lists_of(attributes, Attr::kSourceTargetPairs));
    return {std::max<int64_t>(std::ssize(ring), 1), axes_spanned_by(ring)};
  }
  const Participants all = participants_of(collective, counts_);
  const ReplicaGroups groups = replica_groups_of(attributes);
  Group group{(groups.size() > 0 ? groups.size() : all.count) * all.devices_each};
  if (!groups.listed.empty()) group.axes = axes_spanned_by(groups.listed[0]);
  for (const AxisRef& axis : groups.axes) {
    if (groups.mesh) group.axes.push_back(groups.mesh->axis_names[axis.axis]);
  }
  return group;
}

}  // namespace hlod
