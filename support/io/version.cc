#include "support/io/version.h"

#include <absl/strings/escaping.h>
#include <link.h>

#include <span>

namespace hlod {
namespace {

std::string build_id_among(const char* notes, size_t size) {
  const auto padded = [](size_t bytes) { return (bytes + 3) / 4 * 4; };
  for (const char* at = notes; at < notes + size;) {
    const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(at);
    const char* contents = at + sizeof *note + padded(note->n_namesz);
    if (note->n_type == NT_GNU_BUILD_ID) return absl::BytesToHexString({contents, note->n_descsz});
    at = contents + padded(note->n_descsz);
  }
  return "";
}

int read_build_id(dl_phdr_info* object, size_t /*size*/, void* result) {
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto* notes = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
    *static_cast<std::string*>(result) += build_id_among(notes, segment.p_memsz);
  }
  return 1;  // The first object is the program.
}

}  // namespace

std::string_view version() { return HLOD_VERSION; }

const std::string& build_id() {
  static const std::string kId = [] {
    std::string id;
    dl_iterate_phdr(read_build_id, &id);
    return id;
  }();
  return kId;
}

}  // namespace hlod
