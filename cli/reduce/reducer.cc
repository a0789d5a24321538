#include "cli/reduce/reducer.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <compare>
#include <memory>
#include <utility>
#include <vector>

#include "cli/reduce/delta_passes.h"
#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/hlo_file.h"
#include "ir/core/transaction.h"
#include "ir/syntax/printer.h"
#include "support/error.h"

namespace hlod::reduce {
namespace {

// Every step must lower it, so reduction ends.
struct Size {
  size_t instructions = 0, operands = 0;
  double bytes = 0;
  size_t characters = 0;
  friend auto operator<=>(const Size&, const Size&) = default;
};

Size size_of(const Module& module, const std::string& text) {
  Size size{.instructions = module.instruction_count(), .characters = text.size()};
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      size.operands += module[id].operands.size();
      size.bytes += static_cast<double>(module[id].shape.byte_size());
    }
  }
  return size;
}

class Reducer {
 public:
  Reducer(std::string text, const Reduction& reduction) : reduction_(reduction) {
    adopt(std::move(text));
  }

  Progress run() {
    for (bool has_gained = true; has_gained;) {
      const Size start = size_;
      for (const DeltaPass& pass : delta_passes()) run_pass(pass);
      has_gained = size_ < start;
    }
    return progress_;
  }

 private:
  Module& module() { return best_->units().front()->module(); }

  void adopt(std::string text) {
    seen_.insert(std::hash<std::string>()(text));
    best_ = std::make_unique<HloFile>(text);
    size_ = size_of(module(), text);
    progress_.instructions = size_.instructions;
  }

  // Tries the places in chunks, which halve down to one.
  void run_pass(const DeltaPass& pass) {
    progress_.pass = pass.name;
    std::vector<Place> places = places_for(pass, module());
    for (size_t chunk = pass.is_one_at_a_time ? 1 : places.size(); chunk > 0;) {
      for (size_t next = 0; next < places.size();) {
        if (try_batch(pass, places, chunk, next)) places = places_for(pass, module());
      }
      chunk = chunk == 1 ? 0 : std::min((chunk + 1) / 2, places.size());
    }
  }

  // Tests the chunks from `next` on, as many as go at once. Leaves `next` after them, or at the
  // one that succeeded, where other places now stand.
  bool try_batch(const DeltaPass& pass, std::span<const Place> places, size_t chunk, size_t& next) {
    std::vector<std::string> candidates;
    std::vector<size_t> starts;
    for (; next < places.size() && candidates.size() < reduction_.batch_size; next += chunk) {
      auto text = candidate(pass, places.subspan(next, std::min(chunk, places.size() - next)));
      if (!text) continue;
      candidates.push_back(std::move(*text));
      starts.push_back(next);
    }
    if (candidates.empty()) return false;
    reduction_.on_progress(progress_);
    const std::optional<size_t> found = reduction_.test(candidates);
    progress_.tests += candidates.size();
    if (!found) return false;
    reduction_.on_smaller(candidates[*found]);
    adopt(std::move(candidates[*found]));
    next = starts[*found];
    return true;
  }

  // None unless it is new, smaller and valid.
  std::optional<std::string> candidate(const DeltaPass& pass, std::span<const Place> places) {
    const Transaction undone(module());
    try {
      apply(pass, places, module());
    } catch (const Error&) {  // Such as a shape past the limits.
      return std::nullopt;
    }
    if (!undone.changed() || module().instruction_count() > size_.instructions) return std::nullopt;
    std::string text = print_module(module());
    if (!seen_.insert(std::hash<std::string>()(text)).second) return std::nullopt;
    // As the test will read it.
    HloFile reread(text);
    if (has_errors(diagnostics_of(reread))) return std::nullopt;
    if (!(size_of(reread.units().front()->module(), text) < size_)) return std::nullopt;
    return text;
  }

  const Reduction& reduction_;
  std::unique_ptr<HloFile> best_;
  Size size_;
  absl::flat_hash_set<size_t> seen_;
  Progress progress_;
};

}  // namespace

Progress reduce(std::string text, const Reduction& reduction) {
  return Reducer(std::move(text), reduction).run();
}

}  // namespace hlod::reduce
