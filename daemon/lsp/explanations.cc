#include "daemon/lsp/explanations.h"

#include <absl/strings/str_cat.h>

#include "analysis/memory/copy_keeper.h"
#include "daemon/lsp/wording.h"
#include "daemon/reports/advice/advice.h"
#include "daemon/reports/byte_sizes.h"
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

void add_advice(Unit& unit, Explanations::Table& table) {
  Subject subject(unit);
  for (const Advice& advice : advice_for(subject, std::nullopt)) {
    if (!advice.instruction) continue;
    table[key_of(unit.module(), advice.instruction)].push_back(
        absl::StrCat("advice: ", advice.summary, " (", size_text(advice.saves_bytes), ")"));
  }
}

}  // namespace

Explanations::Table Explanations::work_out(Unit& unit) {
  Table table;
  try {
    for (const Copy& copy : kept<CopyKeeper>(unit, {})->copies(unit.analyses())) {
      table[key_of(unit.module(), copy.site.instruction)].push_back(
          reason_text(unit.module(), copy));
    }
    if (unit.document().size() <= kMostAdvisedBytes) add_advice(unit, table);
  } catch (const Error& past_limit) {
    log(LogLevel::kInfo, std::string("no explanations: ") + past_limit.what());
  }
  return table;
}

void Explanations::remember(Table table) {
  table_ = std::move(table);
  has_table_ = true;
  feed_.take();
}

std::span<const std::string> Explanations::at(InstructionId id) const {
  const auto found = table_.find(key_of(module_, id));
  return found == table_.end() ? std::span<const std::string>() : found->second;
}

}  // namespace hlod
