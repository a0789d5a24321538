// The host's side of one run of one pass.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "analysis/flow/analyses.h"
#include "ir/core/transaction.h"
#include "plugins/host/api/call.h"
#include "plugins/host/api/equivalence.h"
#include "plugins/host/api/handles.h"
#include "plugins/host/api/library.h"
#include "plugins/host/api/rewriter.h"
#include "plugins/host/pass.h"
#include "support/attachments.h"

namespace hlod {

struct Run : hlod_run {
  Run(const Library& library, const PassCall& call, Module& module, const Transaction& transaction,
      AnalysesSource analyses);

  void fail(std::string cause);
  [[gnu::cold]] void poll();

  // In calls of the ABI, and elements of the lists that they return.
  static constexpr int64_t kWorkBetweenPolls = 4096;
  int64_t work_before_poll = kWorkBetweenPolls;
  int64_t evaluated_steps = 0;

  const Library& library;
  const PassInfo& pass;
  const PassCall& call;
  Module& module;
  const Transaction& transaction;
  const AnalysesSource analyses;
  RunHooks hooks;
  Handles handles;
  Rewriter rewriter;
  OperationHashes hashes;
  ChangeFeed own_edits;
  Attachments attachments;

  PassOutcome outcome;
  std::string failure, last_refusal;
  absl::flat_hash_map<std::string_view, bool> rule_enabled;
  // Where the log has each instruction that the run removed, up to entry `log_indexed`.
  absl::flat_hash_map<InstructionId, size_t> removals;
  size_t log_indexed = 0;
  size_t log_taken = 0;  // Its length when the pass last asked for changes.
  // By the address of a constant's value, which the entry keeps alive.
  absl::flat_hash_map<const Literal*, std::pair<Shared<Literal>, Shared<Literal>>> splats;
  std::pair<Attributes, std::vector<OutputAlias>> last_aliases;

  // What calls return points into these.
  struct Scratch {
    std::string text;
    Ints ints, more_ints;
    std::vector<uint64_t> handles;
    std::vector<hlod_position> positions;
    std::vector<hlod_use> uses;
    std::vector<hlod_in_place_pair> pairs;
    hlod_changes changes;
    std::array<std::vector<uint64_t>, 4> change_lists;
  } scratch;
};

}  // namespace hlod
