// select(mask, update(x, u), x) is update(x, select(mask, u, what x has there)), which needs no
// second array. JAX writes the former for `where`, and for `while`, `cond` and `switch` under vmap.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "buffers.h"
#include "fusions.h"
#include "hlod/memory.h"
#include "masking.h"
#include "precedence.h"
#include "rewrites.h"

namespace hlod::sdk {
namespace {

constexpr size_t kMostLinks = 64, kMostArms = 16;

// One value that the select may give, and when.
struct Arm {
  struct Guard {
    Instruction broadcast;  // Of the mask.
    bool when = true;
  };

  std::vector<Guard> guards;
  // The arm's value, what that was made from by a copy or an update, and so on.
  std::vector<Instruction> lineage;
  std::vector<Instruction> updates;  // Those since the value that all arms share, the first first.
};

class SelectRewriter {
 public:
  explicit SelectRewriter(Instruction step) : step_(step) {}

  bool applies() {
    if (!collect(operation_of(step_), {}) || arms_.size() < 2) return false;
    const std::vector<Instruction>& any = arms_[0].lineage;
    const auto shared = std::ranges::find_if(any, [&](Instruction link) {
      return !is_fused(link) && std::ranges::all_of(arms_, [&](const Arm& arm) {
        return std::ranges::count(arm.lineage, link) > 0;
      });
    });
    if (shared == any.end()) return false;
    const Instruction base = *shared;
    int64_t bytes = 0;
    for (Arm& arm : arms_) {
      if (!find_updates(arm, base)) return false;
      for (const Instruction update : arm.updates) bytes += bytes_written(operation_of(update));
    }
    return bytes > 0 && 4 * bytes <= step_.shape().byte_size();
  }

  // The masks of the arms exclude each other, so their updates can follow one another.
  void rewrite() {
    Instruction latest;
    for (const Arm& arm : arms_) {
      for (const Instruction update : arm.updates) {
        const bool was_fused = is_fused(update), is_first = update == arm.updates[0];
        const Instruction step = was_fused ? outline(step_, update, "masked_update") : fuse(update);
        if (is_first && (latest || was_fused)) start_from(step, latest, was_fused);
        for (const Arm::Guard& guard : arm.guards) apply_mask(step, mask_of(guard));
        latest = step;
      }
    }
    const Instruction result = Builder(step_).shaped(step_.shape()).copy(latest);
    for (const Instruction later : step_.control_successors()) ensure_order(result, later);
    step_.replace_uses_with(result);
    retire(step_, result);
  }

 private:
  bool is_fused(Instruction part) const { return part.parent() != step_.parent(); }

  bool collect(Instruction value, const std::vector<Arm::Guard>& guards) {
    const bool is_select = value.is(Opcode::kSelect) && is_mask(value.operand(0)) &&
                           (guards.empty() || (is_fused(value) && value.use_count() == 1));
    if (!is_select) {
      Arm& arm = arms_.emplace_back(Arm{guards, {}, {}});
      for (; value && value.shape() == step_.shape() && arm.lineage.size() < kMostLinks;
           value = source_of(value)) {
        arm.lineage.push_back(value);
      }
      return true;
    }
    if (arms_.size() + guards.size() > kMostArms) return false;
    std::vector<Arm::Guard> inner = guards;
    inner.push_back({value.operand(0), true});
    if (!collect(value.operand(1), inner)) return false;
    inner.back().when = false;
    return collect(value.operand(2), inner);
  }

  static bool is_mask(Instruction predicate) {
    if (!predicate.is(Opcode::kBroadcast)) return false;
    const Instruction mask = predicate.operand(0);
    return 4 * mask.shape().element_count() <= predicate.shape().element_count() &&
           is_harmless_to_outline(mask);
  }

  Instruction source_of(Instruction link) const {
    if (is_fused(link)) {
      return link.is(Opcode::kDynamicUpdateSlice) ? link.operand(0) : step_behind(step_, link);
    }
    if (is_plain_copy(link)) return link.operand(0);
    const Instruction operation = operation_of(link);
    return is_update(operation) ? step_behind(link, operation.operand(0)) : Instruction{};
  }

  static bool is_update(Instruction operation) {
    return operation.is(Opcode::kDynamicUpdateSlice) || operation.is(Opcode::kScatter);
  }

  // Masking changes every link from the first update on, so nothing else may see those.
  bool find_updates(Arm& arm, Instruction base) const {
    const std::vector<Instruction>& links = arm.lineage;
    for (auto i = static_cast<size_t>(std::ranges::find(links, base) - links.begin()); i-- > 0;) {
      const Instruction link = links[i];
      if (is_update(operation_of(link))) {
        for (const Arm::Guard& guard : arm.guards) {
          if (!can_mask(link, guard.broadcast.dimensions())) return false;
        }
        if (!is_fused(link) && is_loop_fusion(link)) {
          const Instruction update = operation_of(link);
          if (!is_only_updated(update.operand(0), update)) return false;
        }
        arm.updates.push_back(link);
      }
      if (arm.updates.empty()) continue;
      if (link.is_root() || !link.control_successors().empty()) return false;
      const bool feeds_fused_update = i > 0 && is_fused(link);
      if (feeds_fused_update ? !is_only_updated(link, links[i - 1]) : link.use_count() != 1) {
        return false;
      }
    }
    return true;
  }

  // Gives the first update of an arm what the arms before it have left, or else a copy to update.
  static void start_from(Instruction step, Instruction latest, bool was_fused) {
    const Instruction update = operation_of(step);
    const Instruction former = step_behind(step, update.operand(0));
    const Instruction start = latest ? latest : Builder(step).shaped(former.shape()).copy(former);
    if (was_fused) {
      update.set_operand(0, add_operand(step, start));
      return tidy_operands(step);
    }
    step.set_operand(update.operand(0).parameter_number(), start);
    retire(former, step);
  }

  Mask mask_of(const Arm::Guard& guard) const {
    return {outline(step_, guard.broadcast.operand(0), "mask"), guard.broadcast.dimensions(),
            guard.when};
  }

  Instruction step_;
  std::vector<Arm> arms_;
};

}  // namespace

bool mask_updates(Context& context) {
  std::vector<Instruction> steps = Memory(context.module).steps(Opcode::kFusion);
  for (const Instruction bare : Memory(context.module).steps(Opcode::kSelect))
    steps.push_back(bare);
  bool has_changed = false;
  for (const Instruction step : steps) {
    if (!step.exists() || !operation_of(step).is(Opcode::kSelect) || step.shape().is_dynamic() ||
        step.shape().byte_size() < context.min_bytes || step.has(Attr::kSharding) ||
        step.has_side_effect() || !step.allows(Action::kRewrite) ||
        !SelectRewriter(step).applies()) {
      continue;
    }
    context.pin_order();
    SelectRewriter rewriter(step);  // The new edges may stand in its way.
    if (!rewriter.applies()) continue;
    rewriter.rewrite();
    context.module.remark(kMaskUpdates, step, "the update is masked instead");
    has_changed = true;
  }
  return has_changed;
}

}  // namespace hlod::sdk
