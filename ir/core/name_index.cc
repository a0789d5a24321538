#include "ir/core/name_index.h"

#include <algorithm>

namespace hlod {

void NameIndex::insert(InstructionId id) {
  const std::string_view name = module_[id].name;
  if (name.empty() || first_by_name_.insert(id)) return;
  later_by_name_.try_emplace(name, ByPlace{&module_}).first->second.insert(id);
}

void NameIndex::erase(InstructionId id) {
  const std::string_view name = module_[id].name;
  if (name.empty() || first_by_name_.erase(id)) return;
  const auto later = later_by_name_.find(name);
  later->second.erase(id);
  if (later->second.empty()) later_by_name_.erase(later);
}

void NameIndex::insert(ComputationId id) {
  if (module_[id].is_implicit) return;
  auto& list = computations_[module_[id].name];
  const auto order = [&](ComputationId other) { return module_.order(other); };
  list.insert(std::ranges::upper_bound(list, order(id), {}, order), id);
}

void NameIndex::erase(ComputationId id) {
  if (module_[id].is_implicit) return;
  const auto list = computations_.find(module_[id].name);
  ComputationId* const place = std::ranges::find(list->second, id);
  list->second.erase(place, place + 1);
  if (list->second.empty()) computations_.erase(list);
}

InstructionId NameIndex::first(ComputationId scope, std::string_view name) const {
  InstructionId found = first_by_name_.find(name);
  if (found && module_.parent(found) != scope) found = {};
  if (later_by_name_.empty()) return found;
  const auto later = later_by_name_.find(name);
  if (later == later_by_name_.end()) return found;
  const auto other = later->second.lower_bound(scope);
  if (other == later->second.end() || module_.parent(*other) != scope) return found;
  return found && module_.order(found) < module_.order(*other) ? found : *other;
}

std::vector<InstructionId> NameIndex::all(ComputationId scope, std::string_view name) const {
  const auto in_scope = [&](InstructionId id) { return !scope || module_.parent(id) == scope; };
  std::vector<InstructionId> found;
  if (const InstructionId first = first_by_name_.find(name); first && in_scope(first)) {
    found.push_back(first);
  }
  if (const auto later = later_by_name_.find(name); later != later_by_name_.end()) {
    const auto& ids = later->second;
    for (auto id = scope ? ids.lower_bound(scope) : ids.begin(); id != ids.end() && in_scope(*id);
         ++id) {
      found.push_back(*id);
    }
  }
  return found;
}

std::span<const ComputationId> NameIndex::computations(std::string_view name) const {
  const auto list = computations_.find(name);
  if (list == computations_.end()) return {};
  return list->second;
}

bool NameIndex::is_taken(std::string_view name) const {
  return first_by_name_.find(name) || later_by_name_.contains(name) || computations_.contains(name);
}

std::string NameIndex::unused_name(std::string_view stem) {
  if (!is_taken(stem) && !last_suffixes_.contains(stem)) {
    last_suffixes_.emplace(stem, 0);
    return std::string(stem);
  }
  const size_t dot = stem.find_last_not_of("0123456789");
  if (dot != std::string_view::npos && stem[dot] == '.') stem = stem.substr(0, dot);
  const auto numbered = [&](uint64_t n) { return std::string(stem) + '.' + std::to_string(n); };

  // Gallops and bisects, since a dump may have taken every suffix up to a million.
  uint64_t& taken = last_suffixes_[stem];
  uint64_t step = 1;
  for (; is_taken(numbered(taken + step)); step *= 2) taken += step;
  while ((step /= 2) > 0) {
    if (is_taken(numbered(taken + step))) taken += step;
  }
  return numbered(++taken);
}

}  // namespace hlod
