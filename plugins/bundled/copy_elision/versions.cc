#include "versions.h"

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace hlod::sdk {
namespace {

class VersionFinder {
 public:
  VersionFinder(const Buffers& buffers, const MergedView& view) : buffers_(buffers), view_(view) {}

  Versions run(const std::vector<ValueId>& values) {
    for (const ValueId id : values) {
      const size_t version = version_of_[id] = define(buffers_.value(id));
      for (const Read& read : buffers_.value(id).reads) {
        if (read.kind == Read::kReturned || read.reader.exists()) add_read(version, id, read);
      }
      if (!conflict_.empty()) return {{}, conflict_};
    }
    std::vector<Version> in_order = line_up();
    return {std::move(in_order), conflict_};
  }

 private:
  static constexpr size_t kGiven = 0, kNone = SIZE_MAX;

  struct Node {
    Version version;
    size_t next = kNone;  // Written in place over this one.
    bool starts_chain = true;
  };

  size_t define(const Value& value) {
    if (value.kind == Value::kArgument) return kGiven;
    if (const ValueId source = view_.replacement(value.step); source != kNoValue) {
      return version_of_.at(source);
    }
    if (!defining_.insert(value.step).second) {
      conflict_ = "two results of " + value.step.name() + " would lie in one buffer";
    }
    const auto passed = taken_.find(value.step);
    const bool is_returned_as_passed = value.kind == Value::kCalleeResult &&
                                       passed != taken_.end() && !view_.callee_writes(value.step);
    return is_returned_as_passed ? passed->second : written_by(value.step);
  }

  size_t written_by(Instruction writer) {
    const auto [entry, is_new] = written_.try_emplace(writer, nodes_.size());
    if (is_new) nodes_.push_back({{writer, {}}});
    return entry->second;
  }

  void add_read(size_t version, ValueId id, const Read& read) {
    if (read.kind == Read::kReturned) {
      if (returned_ != kNone) conflict_ = "two results would lie in one buffer";
      returned_ = version;
      return;
    }
    if (view_.replacement(read.reader) != kNoValue) return;
    nodes_[version].version.reads.push_back({read, id});
    if (read.kind != Read::kUpdated && read.kind != Read::kPassed) return;
    if (taken_.try_emplace(read.reader, version).first->second != version) {
      conflict_ = read.reader.name() + " takes both the old value and the new one";
    } else if (read.kind == Read::kUpdated || view_.callee_writes(read.reader)) {
      link(version, written_by(read.reader));
    }
  }

  void link(size_t version, size_t next) {
    const size_t rival = std::exchange(nodes_[version].next, next);
    nodes_[next].starts_chain = false;
    if (rival == kNone || rival == next) return;
    conflict_ = nodes_[rival].version.writer.name() + " and " + nodes_[next].version.writer.name() +
                " both update the same value";
  }

  size_t end_of_chain(size_t version) const {
    while (nodes_[version].next != kNone) version = nodes_[version].next;
    return version;
  }

  // The given value comes first and the returned one last. Other chains stay as they are written.
  std::vector<Version> line_up() {
    std::vector<size_t> chains;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].starts_chain) chains.push_back(i);
    }
    std::sort(chains.begin() + 1, chains.end(), [&](size_t a, size_t b) {
      return nodes_[a].version.writer.precedes(nodes_[b].version.writer);
    });
    std::stable_partition(chains.begin() + 1, chains.end(),
                          [&](size_t chain) { return end_of_chain(chain) != returned_; });
    const size_t last = end_of_chain(chains.back());
    if (returned_ != kNone && returned_ != last) {
      conflict_ = nodes_[last].version.writer.name() + " would overwrite a value that is returned";
      return {};
    }
    std::vector<Version> in_order;
    for (const size_t chain : chains) {
      for (size_t i = chain; i != kNone; i = nodes_[i].next) {
        in_order.push_back(std::move(nodes_[i].version));
      }
    }
    return in_order;
  }

  const Buffers& buffers_;
  const MergedView& view_;
  std::vector<Node> nodes_ = {Node{}};
  std::unordered_map<ValueId, size_t> version_of_;
  std::unordered_map<Instruction, size_t> written_, taken_;
  std::unordered_set<Instruction> defining_;
  size_t returned_ = kNone;
  std::string conflict_;
};

}  // namespace

Versions find_versions(const Buffers& buffers, const std::vector<ValueId>& values,
                       const MergedView& view) {
  return VersionFinder(buffers, view).run(values);
}

}  // namespace hlod::sdk
