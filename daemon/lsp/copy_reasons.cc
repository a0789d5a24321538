#include "daemon/lsp/copy_reasons.h"

#include <absl/strings/str_cat.h>

#include <atomic>

#include "analysis/memory/copies.h"
#include "daemon/lsp/wording.h"

namespace hlod {
namespace {

std::pair<std::string, std::string> key_of(const Module& module, InstructionId id) {
  return {module[module.parent(id)].name, module[id].name.str()};
}

std::string reason_text(const Module& module, const Copy& copy) {
  std::string why =
      explain(module, copy, [&](InstructionId id) { return value_name(module, {id}); });
  if (copy.is_written()) return why;
  return absl::StrCat("needs a copy of ", value_name(module, copy.source), ": ", why);
}

}  // namespace

CopyReasons::Table CopyReasons::work_out(std::string text) {
  Unit unit(std::move(text));
  Table table;
  for (const Copy& copy : find_copies(unit.analyses())) {
    table[key_of(unit.module(), copy.site.instruction)].push_back(reason_text(unit.module(), copy));
  }
  return table;
}

uint64_t CopyReasons::revision() {
  // Unique in the process, since an edit may put another unit in this one's place.
  static std::atomic<uint64_t> last_revision = 0;
  if (revision_ == 0 || !feed_.empty()) {
    feed_.take();
    revision_ = ++last_revision;
  }
  return revision_;
}

void CopyReasons::remember(Table table, uint64_t revision) {
  if (revision != this->revision()) return;
  table_ = std::move(table);
  known_revision_ = revision;
}

std::span<const std::string> CopyReasons::at(InstructionId id) const {
  const auto found = table_.find(key_of(module_, id));
  return found == table_.end() ? std::span<const std::string>() : found->second;
}

}  // namespace hlod
