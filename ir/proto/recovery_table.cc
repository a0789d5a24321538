#include "ir/proto/recovery_table.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "ir/core/module.h"
#include "ir/core/quoting.h"
#include "ir/proto/module_reader.h"
#include "ir/proto/schema.h"
#include "ir/proto/unknowns.h"
#include "ir/proto/values.h"
#include "ir/syntax/cursor.h"
#include "ir/syntax/printer.h"

namespace hlod::proto {
namespace {

struct RecoveryProto {
  static constexpr int kEntries = 1, kOldArray = 1, kNewArray = 2, kModule = 3;
};

std::string recovery_module_text(Message message) {
  // XLA gives such a module no table of its own, and one would nest without limit.
  const std::string bytes = patched(message, {{ModuleProto::kOriginRecoveryTable, ""}});
  Module module;
  read_module_proto(bytes, module);
  const std::string escaped =
      absl::StrReplaceAll(print_module(module), {{"\\", "\\\\"}, {"\"", "\\\""}});
  std::string text;
  for (const absl::string_view line : absl::StrSplit(escaped, '\n')) {
    absl::StrAppend(&text, line.empty() ? "" : "    ", line, "\n");
  }
  return text;
}

}  // namespace

std::string recovery_table_text(Message table) {
  std::string text = "{\n";
  for (const Message entry : table.messages(RecoveryProto::kEntries)) {
    absl::StrAppend(&text, "  ", original_array_text(entry.message(RecoveryProto::kOldArray)),
                    " : ", original_array_text(entry.message(RecoveryProto::kNewArray)));
    if (entry.has(RecoveryProto::kModule)) {
      absl::StrAppend(&text, ",\n  \"\n",
                      recovery_module_text(entry.message(RecoveryProto::kModule)), "  \"");
    }
    text += '\n';
  }
  return text + "}";
}

MessageWriter encode_recovery_table(std::string_view text, const TextEncoder& encode_text) {
  MessageWriter table;
  Cursor cursor(text);
  cursor.expect('{');
  while (!cursor.eat('}')) {
    MessageWriter entry;
    entry.add(RecoveryProto::kOldArray, encode_original_array(cursor));
    cursor.expect(':');
    entry.add(RecoveryProto::kNewArray, encode_original_array(cursor));
    if (cursor.eat(',') && cursor.peek() == '"') {
      if (!encode_text) throw NoProtoForm("the module's attribute", kRecoveryTableKey);
      entry.add(RecoveryProto::kModule, encode_text(unquote(cursor.quoted())));
    }
    table.add(RecoveryProto::kEntries, entry);
  }
  return table;
}

}  // namespace hlod::proto
