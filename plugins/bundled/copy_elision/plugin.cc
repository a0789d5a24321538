// Makes copies needless, and removes them.
#include "hlod/plugin.h"

#include <optional>

#include "hlod/memory.h"
#include "rewrites.h"

namespace hlod::sdk {
namespace {

// A rewrite of an inner loop can enable one of the loop around it.
constexpr int kMostRounds = 3;

class Driver {
 public:
  explicit Driver(Module module) : context_(module) {}

  void run() {
    // New fusions and kernels have no place ahead of XLA's own passes.
    const bool is_late = context_.module.is_late();
    if (is_late && context_.module.rule_enabled(kMaskUpdates)) mask_updates(context_);
    if (is_late && context_.module.rule_enabled(kReuseUpdates)) reuse_updates(context_);
    coalesce(context_);
    if (!Memory(context_.module).steps(Opcode::kWhile).empty() ||
        !Memory(context_.module).steps(Opcode::kConditional).empty()) {
      for (int round = 0; round < kMostRounds; ++round) {
        const bool has_reused = apply(kReuseScanInput, reuse_scan_inputs);
        if (!apply(kHoistReads, hoist_reads) && !has_reused) break;
      }
      apply(kSplitState, [](Context& context, const Scopes& scopes, Buffers& /*buffers*/) {
        return split_state(context, scopes);
      });
      apply(kRotateState, rotate_state);
      if (is_late && context_.module.rule_enabled(kOutlineLoops)) {
        outline_loops(context_, Scopes(context_.module));
      }
    }
    context_.ledger.remark();
  }

 private:
  bool apply(const char* rule, bool (*rewrite)(Context&, const Scopes&, Buffers&)) {
    if (!context_.module.rule_enabled(rule)) return false;
    if (!buffers_) buffers_.emplace(context_.module, scopes_.emplace(context_.module));
    if (!rewrite(context_, *scopes_, *buffers_)) return false;
    buffers_.reset();
    coalesce(context_);
    return true;
  }

  Context context_;
  std::optional<Scopes> scopes_;
  std::optional<Buffers> buffers_;  // As long as the module has not changed.
};

void run(Module module) { Driver(module).run(); }

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN(
    {.name = "copy-elision",
     .description = "Makes copies needless, and removes them",
     .run = hlod::sdk::run,
     .options = {{"min-bytes", hlod::sdk::kIntegerOption, "4096",
                  "The smallest array for whose sake steps are added or a loop is rewritten"}},
     .rules = {
         {hlod::sdk::kExtractReads, "A small read leaves its fusion, to run ahead of an update"},
         {hlod::sdk::kMaskUpdates, "A select of an updated array becomes a masked update"},
         {hlod::sdk::kReuseUpdates, "A fusion reads an updated array, and repeats no update"},
         {hlod::sdk::kReuseScanInput, "A scan's output takes over the buffer of its input"},
         {hlod::sdk::kHoistReads, "A small read of an old value leaves a loop or branch"},
         {hlod::sdk::kSplitState, "A stack of layers is carried as separate arrays"},
         {hlod::sdk::kRotateState, "A loop whose state changes places is unrolled"},
         {hlod::sdk::kOutlineLoops, "A loop that has become small is made one kernel"}}})
