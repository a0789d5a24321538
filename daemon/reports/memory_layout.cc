#include "daemon/reports/memory_layout.h"

#include <absl/strings/str_cat.h>

#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/values.h"

namespace hlod {
namespace {

int64_t added_bytes(const Padding& padding) { return padding.bytes - padding.data_bytes; }

}  // namespace

Json spaces_json(const MemoryProfile& profile) {
  Json::Array spaces;
  for (const SpaceProfile& space : profile.spaces) {
    spaces.emplace_back(Json::Object{{"memory_space", space.memory_space},
                                     {"is_host", space.is_host},
                                     {"peak_bytes", space.peak_bytes},
                                     {"temporary_bytes", space.temporary_bytes},
                                     {"total_bytes", space.total_bytes}});
  }
  return spaces;
}

Section spaces_section(const MemoryProfile& profile) {
  Section section{"The peak of each memory space; all other figures are the device's:"};
  for (const SpaceProfile& space : profile.spaces) {
    section.rows.push_back(
        {size_text(space.peak_bytes),
         absl::StrCat("on the ", space.is_host ? "host" : "device", ", in space ",
                      space.memory_space, "; ", size_text(space.total_bytes), " allocated")});
  }
  return section;
}

int64_t padding_bytes(const std::vector<Padding>& padded) {
  int64_t bytes = 0;
  for (const Padding& padding : padded) bytes = add_bytes(bytes, added_bytes(padding));
  return bytes;
}

Json padding_json(Subject& subject, const std::vector<Padding>& padded) {
  Json::Array rows;
  for (const Padding& padding : padded) {
    Json& row = rows.emplace_back(ValueSite(subject, padding.value).json());
    row.set("bytes", padding.bytes).set("data_bytes", padding.data_bytes);
    if (padding.dimension < 0) continue;
    row.set("dimension", padding.dimension)
        .set("size", padding.size)
        .set("padded_size", padding.padded_size);
  }
  return rows;
}

Section padding_section(Subject& subject, const std::vector<Padding>& padded, size_t top) {
  const auto describe = [&](const Padding& padding) {
    const ValueSite array(subject, padding.value);
    Section::Row row{
        .text = absl::StrCat(array.value, "  ", array.shape, "  line ", array.site.line, ": ",
                             size_text(padding.bytes), ", of which ", size_text(padding.data_bytes),
                             " are data"),
        .notes = subject.notes_on(array.site)};
    if (padding.dimension >= 0) {
      row.notes.insert(row.notes.begin(),
                       absl::StrCat("dimension ", padding.dimension, " is padded from ",
                                    padding.size, " to ", padding.padded_size));
    }
    return row;
  };
  return {"Padding at the peak: " + size_text(padding_bytes(padded)),
          top_rows(padded, top, Quantity::kBytes, added_bytes, describe)};
}

}  // namespace hlod
