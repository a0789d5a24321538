#include "daemon/lsp/copy_reasons.h"

#include <absl/strings/str_cat.h>

#include "analysis/memory/copies.h"
#include "daemon/lsp/wording.h"
#include "support/error.h"
#include "support/io/log.h"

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

CopyReasons::Table CopyReasons::work_out(Unit& unit) {
  Table table;
  try {
    for (const Copy& copy : find_copies(unit.analyses())) {
      table[key_of(unit.module(), copy.site.instruction)].push_back(
          reason_text(unit.module(), copy));
    }
  } catch (const Error& past_limit) {
    log(LogLevel::kInfo, std::string("no reasons for copies: ") + past_limit.what());
  }
  return table;
}

void CopyReasons::remember(Table table) {
  table_ = std::move(table);
  has_table_ = true;
  feed_.take();
}

std::span<const std::string> CopyReasons::at(InstructionId id) const {
  const auto found = table_.find(key_of(module_, id));
  return found == table_.end() ? std::span<const std::string>() : found->second;
}

}  // namespace hlod
