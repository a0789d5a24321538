#include "plugins/host/backlog.h"

#include <algorithm>

#include "plugins/host/pass.h"

namespace hlod {
namespace {

constexpr size_t kBacklogsPerModule = 16;

std::string name_of(const Module& module, ComputationId id) { return module[id].name; }
Backlog::Bookmark::Name name_of(const Module& module, InstructionId id) {
  return {module[module.parent(id)].name, module[id].name.str()};
}

ComputationId find(const Module& module, const std::string& name) {
  return module.find_computation(name);
}
InstructionId find(const Module& module, const Backlog::Bookmark::Name& name) {
  const ComputationId scope = module.find_computation(name.computation);
  return scope ? module.find(scope, name.instruction) : InstructionId{};
}

template <typename Key, typename Named>
bool name_all(const Module& module, const std::vector<Key>& ids, std::vector<Named>& names) {
  for (const Key id : ids) {
    if (!module.contains(id)) continue;
    names.push_back(name_of(module, id));
    if (find(module, names.back()) != id) return false;
  }
  return true;
}

template <typename Named, typename Key>
bool find_all(const Module& module, const std::vector<Named>& names, std::vector<Key>& ids) {
  for (const Named& name : names) ids.push_back(find(module, name));
  return std::ranges::count(ids, Key{}) == 0;
}

}  // namespace

const ChangeSet& Backlog::current() {
  if (feed_) merge(held_, feed_->take());
  return held_;
}

void Backlog::reset(ChangeSet changes) {
  held_ = std::move(changes);
  if (held_.everything) {
    feed_.reset();
  } else if (feed_) {
    feed_->take();
  } else {
    feed_.emplace(module_, ChangeFeed::kFromNow);
  }
}

std::optional<Backlog::Bookmark> Backlog::bookmark() {
  const ChangeSet& changes = current();
  Bookmark names{.header = changes.header};
  if (!changes.everything && name_all(module_, changes.instructions, names.instructions) &&
      name_all(module_, changes.users_changed, names.users_changed) &&
      name_all(module_, changes.computations, names.computations) &&
      name_all(module_, changes.callers_changed, names.callers_changed)) {
    return names;
  }
  return std::nullopt;
}

void Backlog::reset(const Bookmark& bookmark) {
  ChangeSet changes{.header = bookmark.header};
  if (find_all(module_, bookmark.instructions, changes.instructions) &&
      find_all(module_, bookmark.users_changed, changes.users_changed) &&
      find_all(module_, bookmark.computations, changes.computations) &&
      find_all(module_, bookmark.callers_changed, changes.callers_changed)) {
    reset(std::move(changes));
  }
}

std::shared_ptr<Backlog> Backlogs::of(const std::string& key) {
  const auto found =
      std::ranges::find_if(by_last_use_, [&](const auto& entry) { return entry.first == key; });
  if (found != by_last_use_.end()) {
    std::rotate(found, found + 1, by_last_use_.end());
  } else {
    if (by_last_use_.size() == kBacklogsPerModule) by_last_use_.erase(by_last_use_.begin());
    by_last_use_.emplace_back(key, std::make_shared<Backlog>(module_));
  }
  return by_last_use_.back().second;
}

}  // namespace hlod
