#include "analysis/flow/reachability.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>

#include "support/check.h"
#include "support/id.h"

namespace hlod {
namespace {

// A computation's edges, between places in the order of the text.
class EdgeGraph {
 public:
  struct Query {
    uint32_t from = 0, to = 0;
    size_t number = 0;
  };

  EdgeGraph(const Module& module, ComputationId computation,
            SideTable<InstructionId, uint32_t>& places) {
    for (const InstructionId id : module.instructions(computation)) {
      places[id] = size();
      for (const InstructionId operand : module[id].operands) sources_.push_back(places[operand]);
      for (const InstructionId earlier : module.control_predecessors(id)) {
        sources_.push_back(places[earlier]);
      }
      starts_.push_back(sources_.size());
    }
    label_by_longest_path();
  }

  void answer(std::vector<Query> queries, std::vector<bool>& answers) const {
    std::erase_if(queries, [&](const Query& query) {
      return answers[query.number] = next_on_path_[query.from] <= last_on_path_[query.to];
    });
    // Neighbours share a sweep, so that it spans little.
    std::ranges::sort(queries, {}, &Query::to);
    constexpr size_t kBits = 64;
    for (size_t first = 0; first < queries.size(); first += kBits) {
      sweep(std::span(queries).subspan(first, std::min(kBits, queries.size() - first)), answers);
    }
  }

 private:
  uint32_t size() const { return starts_.size() - 1; }
  std::span<const uint32_t> sources(uint32_t place) const {
    return std::span(sources_).subspan(starts_[place], starts_[place + 1] - starts_[place]);
  }

  void label_by_longest_path() {
    std::vector<uint32_t> depths(size(), 1);
    for (uint32_t place = 0; place < size(); ++place) {
      for (const uint32_t source : sources(place)) {
        depths[place] = std::max(depths[place], depths[source] + 1);
      }
    }
    last_on_path_.assign(size(), 0);
    next_on_path_.assign(size(), UINT32_MAX);
    for (uint32_t place = std::ranges::max_element(depths) - depths.begin();;) {
      last_on_path_[place] = next_on_path_[place] = depths[place];
      if (depths[place] == 1) break;
      place = std::ranges::max(sources(place), {}, [&](uint32_t source) { return depths[source]; });
    }
    for (uint32_t place = 0; place < size(); ++place) {
      for (const uint32_t source : sources(place)) {
        last_on_path_[place] = std::max(last_on_path_[place], last_on_path_[source]);
      }
    }
    for (uint32_t place = size(); place-- > 0;) {
      for (const uint32_t source : sources(place)) {
        next_on_path_[source] = std::min(next_on_path_[source], next_on_path_[place]);
      }
    }
  }

  // Bit i marks what leads to the end of query i.
  void sweep(std::span<const Query> queries, std::vector<bool>& answers) const {
    const uint32_t low = std::ranges::min(queries, {}, &Query::from).from;
    std::vector<uint64_t> bits(queries.back().to + 1 - low);
    for (size_t i = 0; i < queries.size(); ++i) bits[queries[i].to - low] |= uint64_t{1} << i;
    for (uint32_t place = queries.back().to; place > low; --place) {
      if (bits[place - low] == 0) continue;
      for (const uint32_t source : sources(place)) {
        if (source >= low) bits[source - low] |= bits[place - low];
      }
    }
    for (size_t i = 0; i < queries.size(); ++i) {
      answers[queries[i].number] = (bits[queries[i].from - low] >> i & 1) != 0;
    }
  }

  std::vector<uint32_t> starts_{0}, sources_;
  // By depth: the last node of the longest path that leads here, and the first to which this leads.
  std::vector<uint32_t> last_on_path_, next_on_path_;
};

bool is_adjacent(const Module& module, Precedence pair) {
  constexpr size_t kFew = 16;
  const auto lists = [&](std::span<const InstructionId> sources) {
    return sources.size() <= kFew && std::ranges::count(sources, pair.earlier) > 0;
  };
  return lists(module[pair.later].operands) || lists(module.control_predecessors(pair.later));
}

}  // namespace

std::vector<bool> follow_from_edges(const Module& module, std::span<const Precedence> pairs) {
  std::vector<bool> answers(pairs.size());
  absl::flat_hash_map<ComputationId, std::vector<size_t>> open;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto [earlier, later] = pairs[i];
    HLOD_DCHECK(module.parent(earlier) == module.parent(later));
    if (module.order(earlier) >= module.order(later)) continue;
    answers[i] = is_adjacent(module, pairs[i]);
    if (!answers[i]) open[module.parent(later)].push_back(i);
  }
  SideTable<InstructionId, uint32_t> places;
  for (const auto& [computation, numbers] : open) {
    const EdgeGraph graph(module, computation, places);
    std::vector<EdgeGraph::Query> queries;
    for (const size_t i : numbers) {
      queries.push_back({places.get(pairs[i].earlier), places.get(pairs[i].later), i});
    }
    graph.answer(std::move(queries), answers);
  }
  return answers;
}

}  // namespace hlod
