// What the daemon knows of a pass, wherever its code runs.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/core/change_feed.h"

namespace hlod {

enum class OptionType : uint8_t { kFlag, kInteger, kReal, kText };

struct OptionInfo {
  std::string name;
  OptionType type = OptionType::kText;
  std::string default_value, description;
};

struct RuleInfo {
  std::string name, description;
};

struct PassInfo {
  std::string name, alias, description;
  bool is_pure = false;  // As the pass declares.
  std::vector<OptionInfo> options;
  std::vector<RuleInfo> rules;
};

// The option that every pass with rules has.
inline constexpr std::string_view kDisableOption = "disable";

std::string_view name_of(OptionType type);
// Throws Error if `value` is not of the option's type.
void check_option_value(const OptionInfo& option, std::string_view value);
// The names in a value of `disable`.
std::vector<std::string> split_rule_names(std::string_view value);

// Adds `more`, without repeats and in no particular order.
void merge(ChangeSet& changes, const ChangeSet& more);

// How much of XLA's pipeline is still to come. hlod/abi_types.h describes each.
enum class Stage : uint8_t { kEarly, kUnfinished, kLate };

// One run, as asked for.
struct PassCall {
  std::string pass;
  std::map<std::string, std::string, std::less<>> options;  // All that it declares, checked.
  Stage stage = Stage::kEarly;
  bool wants_remarks = false;
  // Whether edits from another process must arrive rewrite by rewrite, for validation to blame one.
  bool wants_steps = false;
  // What it has not yet seen. With `everything`, the lists are empty.
  ChangeSet backlog;
};

struct Remark {
  std::string pass, rule, computation, instruction, message;
  bool applied = true;
};

// How much of the module's changes a pass has taken: none, its backlog, or its own edits too.
enum class ChangesSeen : uint8_t { kNone, kBacklog, kOwnEdits };

struct PassOutcome {
  std::vector<Remark> remarks;
  ChangesSeen changes_seen = ChangesSeen::kNone;
  std::string log;  // What an isolated pass wrote to standard error.
};

}  // namespace hlod
