#include "ir/core/name_table.h"

#include "support/text_hash.h"

namespace hlod {
namespace {

uint32_t hash_of(std::string_view name) { return TextHash()(name); }

}  // namespace

// Where the name stands, or else the empty cell where it would.
size_t NameTable::place_of(std::string_view name, uint32_t hash) const {
  for (size_t place = home(hash);; place = after(place)) {
    const Cell& cell = cells_[place];
    if (!cell.id || (cell.hash == hash && module_[cell.id].name == name)) return place;
  }
}

InstructionId NameTable::find(std::string_view name) const {
  return cells_[place_of(name, hash_of(name))].id;
}

bool NameTable::insert(InstructionId id) {
  if (size_ >= cells_.size() * 7 / 8) reserve(size_ * 3 / 2);
  const uint32_t hash = hash_of(module_[id].name);
  Cell& cell = cells_[place_of(module_[id].name, hash)];
  if (cell.id) return false;
  cell = {hash, id};
  ++size_;
  return true;
}

// Later cells move up into the hole, unless that would put them ahead of their home.
bool NameTable::erase(InstructionId id) {
  size_t hole = place_of(module_[id].name, hash_of(module_[id].name));
  if (cells_[hole].id != id) return false;
  for (size_t place = after(hole); cells_[place].id; place = after(place)) {
    // Unsigned distances compare as they do around the table.
    if (place - home(cells_[place].hash) < place - hole) continue;
    cells_[std::exchange(hole, place)] = cells_[place];
  }
  cells_[hole] = {};
  --size_;
  return true;
}

void NameTable::reserve(size_t count) {
  const size_t capacity = count * 3 / 2;
  if (capacity <= cells_.size()) return;
  for (const Cell& cell : std::exchange(cells_, std::vector<Cell>(capacity))) {
    if (!cell.id) continue;
    size_t place = home(cell.hash);
    while (cells_[place].id) place = after(place);
    cells_[place] = cell;
  }
}

void NameTable::prefetch(std::string_view name) const {
  __builtin_prefetch(&cells_[home(hash_of(name))]);
}

}  // namespace hlod
