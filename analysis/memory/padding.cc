#include "analysis/memory/padding.h"

#include <algorithm>
#include <functional>

namespace hlod {

Padding tile_padding(const Module& module, Position value) {
  const Shape& shape = Part::at(module, value).shape();
  if (!shape.is_array()) return {value};
  Layout dense = shape.layout();
  dense.tiles.clear();
  dense.tail_padding_elements = 1;
  Padding padding{value, shape.byte_size(), shape.with_layout(dense).byte_size()};
  if (shape.layout().tiles.empty() || shape.element_count() == 0) return padding;

  // A tile ends with the most minor dimension. `*` folds a dimension into the next minor one.
  const Ints& tile = shape.layout().tiles.front();
  double most = 1;
  for (size_t minor = 0; minor < std::min(tile.size(), dense.minor_to_major.size()); ++minor) {
    const size_t place = tile.size() - 1 - minor;
    if (tile[place] <= 0 || (place > 0 && tile[place - 1] == Layout::kCombinedDimension)) continue;
    const int64_t dimension = dense.minor_to_major[minor];
    const int64_t size = std::max<int64_t>(shape.dimension(dimension), 1);
    const int64_t padded = size + (tile[place] - size % tile[place]) % tile[place];
    const double growth = static_cast<double>(padded) / static_cast<double>(size);
    if (growth <= most) continue;
    most = growth;
    padding = {value, padding.bytes, padding.data_bytes, dimension, size, padded};
  }
  return padding;
}

std::vector<Padding> padding_at_peak(const Module& module, const MemoryProfile& profile) {
  std::vector<Padding> padded;
  for (const MemoryProfile::Occupant& occupant : profile.at_peak) {
    const Padding padding = tile_padding(module, occupant.lifetime.value);
    if (padding.bytes > padding.data_bytes) padded.push_back(padding);
  }
  std::ranges::stable_sort(padded, std::greater(),
                           [](const Padding& one) { return one.bytes - one.data_bytes; });
  return padded;
}

}  // namespace hlod
