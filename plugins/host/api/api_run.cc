// The ABI's functions for options, remarks, changes and the module's header.
#include <absl/strings/numbers.h>

#include "plugins/host/api/binding.h"
#include "plugins/host/api/net_effect.h"
#include "plugins/host/api/ordering.h"
#include "support/reversed.h"

namespace hlod {
namespace {

const std::string& option(const Run& run, std::string_view name) {
  const auto found = run.call.options.find(name);
  if (found != run.call.options.end()) return found->second;
  throw Error("read the option '" + std::string(name) + "', which it does not declare");
}

[[noreturn]] void wrong_option_type(std::string_view name) {
  throw Error("read the option '" + std::string(name) + "' as a type that it does not have");
}

const Transaction::Removed& removal_of(Run& run, InstructionId id) {
  const std::vector<Transaction::Entry>& log = run.transaction.log();
  // A remark mostly follows its rewrite at once.
  constexpr size_t kRecent = 32;
  for (const auto& entry : reversed(std::span(log).last(std::min(log.size(), kRecent)))) {
    const auto* removed = std::get_if<Transaction::Removed>(&entry);
    if (removed != nullptr && removed->id == id) return *removed;
  }
  for (; run.log_indexed < log.size(); ++run.log_indexed) {
    if (const auto* removed = std::get_if<Transaction::Removed>(&log[run.log_indexed])) {
      run.removals[removed->id] = run.log_indexed;
    }
  }
  const auto found = run.removals.find(id);
  if (found == run.removals.end()) throw Error("used a stale handle in a remark");
  return std::get<Transaction::Removed>(log[found->second]);
}

void name_subject(Run& run, InstructionId id, Remark& remark) {
  const Module& module = run.module;
  const bool alive = module.contains(id);
  remark.instruction = alive ? module[id].name : removal_of(run, id).old.name;
  const ComputationId parent = alive ? module.parent(id) : removal_of(run, id).parent;
  if (module.contains(parent)) remark.computation = module[parent].name;
}

ChangeSet unseen_changes(Run& run) {
  ChangeSet changes = run.own_edits.take();
  // Or a pass that waits for no more changes would offer a refused rewrite for ever.
  const std::span<const Transaction::Entry> log = run.transaction.log();
  if (!has_net_effect(run.module, log.subspan(std::exchange(run.log_taken, log.size()))))
    changes = {};
  if (std::exchange(run.outcome.changes_seen, ChangesSeen::kBacklog) == ChangesSeen::kNone) {
    if (run.call.backlog.everything) return ChangeFeed(run.module).take();
    merge(changes, run.call.backlog);
  }
  return {.instructions = in_text_order(run.module, std::move(changes.instructions)),
          .users_changed = in_text_order(run.module, std::move(changes.users_changed)),
          .computations = in_text_order(run.module, std::move(changes.computations)),
          .callers_changed = in_text_order(run.module, std::move(changes.callers_changed)),
          .header = changes.header};
}

// They are asked for one by one, so the last list that was decoded is kept.
const std::vector<OutputAlias>& aliases_of(Run& run, InstructionId id) {
  const Attributes& attributes = run.module[id].attributes;
  auto& [source, aliases] = run.last_aliases;
  if (source != attributes) {
    source = attributes;
    aliases = output_aliases_of(attributes);
  }
  return aliases;
}

hlod_alias encode_alias(Run& run, const OutputAlias& alias) {
  run.scratch.ints = alias.output_index;
  run.scratch.more_ints = alias.operand_index;
  return {binding::encode(run, IntSpan(run.scratch.ints)), alias.operand,
          binding::encode(run, IntSpan(run.scratch.more_ints)), alias.must_alias};
}

void bind_options(hlod_api& api) {
  bind(api.option_text,
       [](Run& run, std::string_view name) -> std::string_view { return option(run, name); });
  bind(api.option_integer, [](Run& run, std::string_view name) {
    const std::string& text = option(run, name);
    int64_t value = text == "true" ? 1 : 0;
    if (text != "true" && text != "false" && !absl::SimpleAtoi(text, &value))
      wrong_option_type(name);
    return value;
  });
  bind(api.option_real, [](Run& run, std::string_view name) {
    double value = 0;
    if (!absl::SimpleAtod(option(run, name), &value)) wrong_option_type(name);
    return value;
  });
  bind(api.rule_enabled, [](Run& run, std::string_view rule) {
    const auto found = run.rule_enabled.find(rule);
    if (found != run.rule_enabled.end()) return found->second;
    throw Error("asked about the rule '" + std::string(rule) + "', which it does not declare");
  });
}

void bind_reports(hlod_api& api) {
  bind(api.fail, [](Run& run, std::string_view cause) { run.fail(std::string(cause)); });
  bind(api.last_refusal, [](Run& run) -> std::string_view { return run.last_refusal; });
  bind(api.remark, [](Run& run, int32_t kind, std::string_view rule, uint64_t subject,
                      std::string_view message) {
    const InstructionId id = subject ? run.handles.instruction_ever(subject) : InstructionId{};
    if (!run.call.wants_remarks) return;
    Remark remark{.pass = run.pass.name,
                  .rule = std::string(rule),
                  .message = std::string(message),
                  .applied = kind == HLOD_REMARK_APPLIED};
    if (id) name_subject(run, id, remark);
    run.outcome.remarks.push_back(std::move(remark));
    if (kind == HLOD_REMARK_APPLIED && run.hooks.after_rewrite) run.hooks.after_rewrite();
  });
  bind(api.take_changes, [](Run& run) {
    const ChangeSet changes = unseen_changes(run);
    auto& lists = run.scratch.change_lists;
    run.scratch.changes = {sizeof(hlod_changes),
                           changes.everything,
                           changes.header,
                           binding::encode_into(lists[0], run, changes.instructions),
                           binding::encode_into(lists[1], run, changes.users_changed),
                           binding::encode_into(lists[2], run, changes.computations),
                           binding::encode_into(lists[3], run, changes.callers_changed)};
    return &run.scratch.changes;
  });
}

void bind_header(hlod_api& api) {
  bind(api.module_name, [](Run& run) -> std::string_view { return run.module.header().name; });
  bind(api.is_scheduled, [](Run& run) { return run.module.header().is_scheduled; });
  bind(api.header_attribute, [](Run& run, std::string_view wanted) -> std::string_view {
    for (const auto& [key, value] : run.module.header().other_attributes) {
      if (key == wanted) return value;
    }
    return {};
  });
  bind(api.entry_layout, [](Run& run) -> std::optional<Shape> {
    const std::optional<Signature>& layout = run.module.header().entry_layout;
    if (!layout) return std::nullopt;
    return Shape::tuple({Shape::tuple(layout->parameters), layout->result});
  });
  bind(api.alias_at, [](Run& run, OrNone<InstructionId> id, size_t i, hlod_alias* out) {
    const std::vector<OutputAlias>& aliases =
        id ? aliases_of(run, id) : run.module.header().input_output_aliases;
    if (i < aliases.size()) *out = encode_alias(run, aliases[i]);
    return i < aliases.size();
  });
  bind(api.donor_at, [](Run& run, size_t i, hlod_alias* out) {
    const std::vector<BufferDonor>& donors = run.module.header().buffer_donors;
    if (i < donors.size()) *out = encode_alias(run, {{}, donors[i].parameter, donors[i].index});
    return i < donors.size();
  });
}

}  // namespace

void bind_run_functions(hlod_api& api) {
  bind_options(api);
  bind_reports(api);
  bind_header(api);
}

}  // namespace hlod
