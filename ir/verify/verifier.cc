// Decides what to check again. An instruction's check reads the instruction itself, and:
//  - the shapes of its operands, and all of its operand if it is a done;
//  - its callees' parameters, threads, and the shapes and shardings of their roots;
//  - its computation's role and thread, whether that is partitioned, and whether it is the root;
//  - its users, if it awaits a done, is a buffer, or is in a fused computation;
//  - the parameters with its own number and the one before, if it is a parameter;
//  - the header, which it says itself;
//  - anything, which it also says itself. Those few are checked again after every change.
// The change set tells which shapes are new. The verifier remembers the rest as it was, and
// follows an edge only where something differs.
#include "ir/verify/verifier.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

#include "ir/verify/channels.h"
#include "ir/verify/rules/rules.h"
#include "ir/verify/structure.h"

namespace hlod {

using namespace verify;  // NOLINT(google-build-using-namespace)

namespace {

// What a parameter, a placeholder, a fusion or a start contributes to the state of a computation.
struct Contribution {
  ComputationId computation;  // Its own, or the one that it gives a role. None for all others.
  int32_t parameter_number = -1;
  friend bool operator==(const Contribution&, const Contribution&) = default;
};

// An instruction as it was last seen.
struct LastSeen {
  Contribution contribution;
  Opcode opcode = Opcode::kPlaceholder;
  bool is_sharded_parameter = false;
  bool feeds_done = false;  // Or once did. A done reads more of its operand than the shape.
};

struct ComputationState {
  uint32_t placeholders = 0, fusion_callers = 0, asynchronous_callers = 0;
  bool parameters_changed = false;

  // As last checked.
  Role role;
  InstructionId root;
  Shape root_shape;
  std::optional<Attribute> root_sharding;
  std::string thread;
  bool is_partitioned = false;
};

// A group of collectives, and what runs on another thread, may hold any instructions.
bool starts_ordinary_computation(const Instruction& start) {
  const std::string thread = string_of(start.attributes, Attr::kAsyncExecutionThread);
  return (!thread.empty() && thread != "main") ||
         field_of(start.attributes, Attr::kFrontendAttributes, "_collectives_group");
}

Contribution contribution_of(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  switch (instruction.opcode) {
    case Opcode::kParameter:
    case Opcode::kPlaceholder:
      return {module.parent(id), instruction.parameter_number};
    case Opcode::kAsyncStart:
      if (starts_ordinary_computation(instruction)) return {};
      [[fallthrough]];
    case Opcode::kFusion:
      return {instruction.callees.empty() ? ComputationId{} : instruction.callees[0]};
    default:
      return {};
  }
}

std::optional<Attribute> sharding_of(const Instruction& instruction) {
  const Attribute* sharding = instruction.attributes.find(Attr::kSharding);
  return sharding != nullptr ? std::optional(*sharding) : std::nullopt;
}

}  // namespace

struct Verifier::State {
  State(const Module& module, VerifierOptions options)
      : module(module), options(options), feed(module, ChangeFeed::kFromNow), channels(module) {}

  void update() {
    const ChangeSet changes = feed.take();
    if (std::exchange(is_new, false)) {
      check_everything();
    } else {
      follow(changes);
    }
    if (std::exchange(header_is_stale, false)) {
      header_findings = check_header(module, options.layout_sensitive);
    }
    work += channels.update();
  }

  // Callers come after their callees, so going backwards finds each role before it is needed, and
  // one visit to each instruction is enough.
  void check_everything() {
    for (ComputationId id = module.last_computation(); id; id = module.previous(id)) {
      remember(id);
      for (InstructionId instruction : module.instructions(id)) {
        remember(instruction);
        check(instruction);
      }
      touched_numbers.clear();
    }
    for (ComputationId id : touched_computations.take())
      computations[id].parameters_changed = false;
    header_is_stale = true;
  }

  void follow(const ChangeSet& changes) {
    for (InstructionId id : changes.instructions) record_change(id);
    for (InstructionId id : changes.reshaped) {
      if (!module.contains(id)) continue;
      check_users_again(id);
      if (module[id].opcode == Opcode::kParameter) touch_parameter(last_seen.get(id).contribution);
    }
    for (InstructionId id : changes.users_changed) {
      if (module.contains(id) && depends_on_users(id)) stale.insert(id);
    }
    for (ComputationId id : changes.computations) touched_computations.insert(id);
    for (ComputationId id : touched_computations.take()) {
      if (module.contains(id)) recheck(id);
    }
    recheck_parameter_numbers();
    if (changes.header) recheck_header();
    for (InstructionId id : distant_readers.take()) stale.insert(id);
    for (InstructionId id : stale.take()) {
      findings.erase(id);
      if (module.contains(id)) check(id);
    }
  }

  void check(InstructionId id) {
    Findings found;
    Check check(module, id, computations.get(module.parent(id)).role, options.layout_sensitive,
                found);
    check_instruction(check);
    if (follows_start(check.opcode()) && check.operand_count() > 0) {
      last_seen[module[id].operands[0]].feeds_done = true;
    }
    if (check.read_header()) header_readers.insert(id);
    if (check.reads_distant_instructions()) distant_readers.insert(id);
    for (Finding& finding : found) finding.fault.impact = impact_of(finding.code, check.opcode());
    if (!found.empty()) findings[id] = std::move(found);
    ++work;
  }

  bool depends_on_users(InstructionId id) const {
    return awaits_done(module[id].opcode) || module[id].shape.is_buffer() ||
           computations.get(module.parent(id)).role.is_fused;
  }

  void check_users_again(InstructionId id) {
    for (const Use& use : module.uses(id)) stale.insert(use.user);
  }

  void record_change(InstructionId id) {
    stale.insert(id);
    const LastSeen old = last_seen.get(id);
    remember(id);
    if (!module.contains(id)) return;
    const Instruction& now = module[id];
    if (old.feeds_done) check_users_again(id);
    if (now.opcode != old.opcode || now.opcode == Opcode::kCustomCall) {
      for (InstructionId operand : now.operands) {
        if (awaits_done(module[operand].opcode)) stale.insert(operand);
      }
    }
    if (module.is_root(id)) touched_computations.insert(module.parent(id));
  }

  void remember(InstructionId id) {
    LastSeen& seen = last_seen[id];
    const bool is_alive = module.contains(id);
    const Opcode opcode = is_alive ? module[id].opcode : Opcode::kPlaceholder;
    if (Channels::concerns(seen.opcode) || Channels::concerns(opcode)) channels.record_change(id);

    const Contribution contribution = is_alive ? contribution_of(module, id) : Contribution{};
    const bool is_resharded = remember_sharding(id, seen, opcode == Opcode::kParameter);
    if (contribution != seen.contribution || opcode != seen.opcode || is_resharded ||
        (opcode == Opcode::kParameter && has_duplicate(contribution))) {
      count(seen, -1);
      seen.contribution = contribution;
      seen.opcode = opcode;
      count(seen, +1);
    }
    if (!is_alive) seen = {};
  }

  // Says whether it has changed. Only a parameter's concerns others.
  bool remember_sharding(InstructionId id, LastSeen& seen, bool is_parameter) {
    const std::optional<Attribute> now = is_parameter ? sharding_of(module[id]) : std::nullopt;
    std::optional<Attribute> old;
    if (seen.is_sharded_parameter) old = parameter_shardings.extract(id).mapped();
    if (now) parameter_shardings.emplace(id, *now);
    seen.is_sharded_parameter = now.has_value();
    return now != old;
  }

  // Of two parameters with one number, moving either may change which is the first.
  bool has_duplicate(const Contribution& parameter) const {
    return parameters_numbered(parameter.computation, parameter.parameter_number).size() > 1;
  }

  std::span<const InstructionId> parameters_numbered(ComputationId id, int64_t number) const {
    const auto number_of = [&](InstructionId p) { return int64_t{module[p].parameter_number}; };
    const std::span<const InstructionId> all = module.parameters(id);
    return {std::ranges::lower_bound(all, number, {}, number_of),
            std::ranges::upper_bound(all, number, {}, number_of)};
  }

  void count(const LastSeen& seen, int change) {
    const ComputationId id = seen.contribution.computation;
    if (!id) return;
    if (seen.opcode == Opcode::kParameter) return touch_parameter(seen.contribution);
    if (seen.opcode == Opcode::kPlaceholder) {
      computations[id].placeholders += change;
      return;
    }
    touched_computations.insert(id);
    if (seen.opcode == Opcode::kFusion) computations[id].fusion_callers += change;
    if (seen.opcode == Opcode::kAsyncStart) computations[id].asynchronous_callers += change;
  }

  void touch_parameter(const Contribution& parameter) {
    touched_computations.insert(parameter.computation);
    computations[parameter.computation].parameters_changed = true;
    touched_numbers.emplace_back(parameter.computation, parameter.parameter_number);
  }

  void remember(ComputationId id) {
    ComputationState& state = computations[id];
    const InstructionId root = module[id].root;
    state.parameters_changed = false;
    state.role = {state.fusion_callers > 0, state.fusion_callers > 1,
                  state.asynchronous_callers > 0};
    state.root = root;
    state.root_shape = root ? module[root].shape : Shape();
    state.root_sharding = root ? sharding_of(module[root]) : std::nullopt;
    state.thread = module[id].execution_thread;
    state.is_partitioned = is_partitioned(module[id]);
    ++work;
  }

  void recheck(ComputationId id) {
    const ComputationState old = computations.get(id);
    remember(id);
    const ComputationState& now = computations.get(id);
    if (now.role != old.role || now.thread != old.thread ||
        now.is_partitioned != old.is_partitioned) {
      for (InstructionId instruction : module.instructions(id)) stale.insert(instruction);
    }
    if (now.root != old.root) {
      if (old.root) stale.insert(old.root);
      if (now.root) stale.insert(now.root);
    }
    const bool signature_changed = old.parameters_changed || now.root_shape != old.root_shape;
    if (signature_changed || now.root_sharding != old.root_sharding || now.thread != old.thread) {
      for (const Use& call : module.callers(id)) stale.insert(call.user);
    }
    header_is_stale |= id == module.entry() && (signature_changed || now.root != old.root);
  }

  void recheck_parameter_numbers() {
    std::ranges::sort(touched_numbers);
    touched_numbers.erase(std::unique(touched_numbers.begin(), touched_numbers.end()),
                          touched_numbers.end());
    for (const auto& [id, number] : std::exchange(touched_numbers, {})) {
      if (!module.contains(id)) continue;
      for (InstructionId same : parameters_numbered(id, number)) stale.insert(same);
      for (InstructionId next : parameters_numbered(id, number + 1)) stale.insert(next);
    }
  }

  void recheck_header() {
    header_is_stale = true;
    for (InstructionId id : header_readers.take()) stale.insert(id);
    if (!module.entry()) return;
    for (InstructionId id : module.parameters(module.entry())) stale.insert(id);
  }

  void append_faults(const Findings& found, std::vector<Fault>& faults) const {
    for (const Finding& finding : found) {
      if (computations.get(finding.unless_broken_computation).placeholders == 0)
        faults.push_back(finding.fault);
    }
  }

  const Module& module;
  const VerifierOptions options;
  ChangeFeed feed;
  bool is_new = true;
  uint64_t work = 0;

  PagedTable<InstructionId, LastSeen> last_seen;
  absl::flat_hash_map<InstructionId, Attribute> parameter_shardings;
  PagedTable<ComputationId, ComputationState> computations;
  IdSet<InstructionId> header_readers, distant_readers;

  // Empty between updates.
  IdSet<InstructionId> stale;
  IdSet<ComputationId> touched_computations;
  std::vector<std::pair<ComputationId, int64_t>> touched_numbers;
  bool header_is_stale = false;

  std::map<InstructionId, Findings> findings;
  Findings header_findings;
  Channels channels;
};

Verifier::Verifier(const Module& module, VerifierOptions options)
    : state_(std::make_unique<State>(module, options)) {}

Verifier::~Verifier() = default;

void Verifier::update() { state_->update(); }

std::vector<Fault> Verifier::faults() const {
  std::vector<Fault> faults;
  state_->append_faults(state_->header_findings, faults);
  for (const auto& [id, found] : state_->findings) state_->append_faults(found, faults);
  state_->channels.append_faults(faults);
  return faults;
}

uint64_t Verifier::work() const { return state_->work; }

}  // namespace hlod
