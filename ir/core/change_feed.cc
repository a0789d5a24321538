#include "ir/core/change_feed.h"

#include <algorithm>

#include "ir/core/module.h"
#include "support/mutex.h"

namespace hlod {
namespace {

// Guards every module's list of feeds among its readers. A mutation has the module to itself.
Mutex subscription_mutex;

}  // namespace

ChangeFeed::ChangeFeed(const Module& module, Start start)
    : module_(module), everything_(start == kFromScratch) {
  const MutexLock lock(subscription_mutex);
  module_.feeds_.push_back(this);
}

ChangeFeed::~ChangeFeed() {
  const MutexLock lock(subscription_mutex);
  std::erase(module_.feeds_, this);
}

bool ChangeFeed::empty() const {
  return !everything_ && !header_ && instructions_.empty() && users_changed_.empty() &&
         computations_.empty() && callers_changed_.empty();
}

ChangeSet ChangeFeed::take() {
  if (!std::exchange(everything_, false)) {
    return {.instructions = instructions_.take(),
            .reshaped = reshaped_.take(),
            .users_changed = users_changed_.take(),
            .computations = computations_.take(),
            .callers_changed = callers_changed_.take(),
            .header = std::exchange(header_, false)};
  }
  constexpr uint32_t kLookAhead = 32;
  ChangeSet all{.header = true, .everything = true};
  all.instructions.reserve(module_.instruction_count());
  for (const ComputationId computation : module_.computations()) {
    all.computations.push_back(computation);
    for (const InstructionId id : module_.instructions(computation)) {
      all.instructions.push_back(id);
      // Ids mostly follow the text, but the processor cannot know that of a linked list.
      const InstructionId soon{std::min(id.index + kLookAhead, module_.instruction_capacity() - 1)};
      module_.prefetch(soon);
    }
  }
  return all;
}

}  // namespace hlod
