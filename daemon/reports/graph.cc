#include "daemon/reports/graph.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <map>

#include "ir/core/source_location.h"
#include "support/unicode.h"

namespace hlod {
namespace {

constexpr size_t kMostNodes = 150;
constexpr size_t kLongestLine = 60;

// For a quoted DOT label, where a backslash or an ampersand would start an escape.
std::string label_line(std::string_view whole) {
  std::string text = clipped(whole, kLongestLine);
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

class GraphWriter {
 public:
  GraphWriter(const Analyses& analyses, InstructionId centre, int64_t radius)
      : analyses_(analyses), module_(analyses.module()), centre_(centre) {
    include(centre);
    for (size_t done = 0; radius > 0 && done < nodes_.size(); --radius) {
      for (const size_t end = nodes_.size(); done < end; ++done) {
        for (const InstructionId id : neighbours(nodes_[done])) include(id);
      }
    }
  }

  std::string write() {
    std::string out =
        absl::StrCat("digraph hlo {\n  label=\"", label_line(module_[module_.parent(centre_)].name),
                     "\";\n  node [shape=box, style=\"filled,rounded\", fontname=\"Helvetica\", "
                     "fontsize=10];\n");
    for (const InstructionId id : nodes_) out += node(id);
    for (const InstructionId id : nodes_) {
      const auto& operands = module_[id].operands;
      for (size_t i = 0; i < operands.size(); ++i) {
        out += edge(operands[i], id, operands.size() > 1 ? absl::StrCat("label=", i) : "");
      }
      for (const InstructionId earlier : module_.control_predecessors(id)) {
        out += edge(earlier, id, "style=dotted");
      }
    }
    return out + "}\n";
  }

 private:
  void include(InstructionId id) {
    if (nodes_.size() < kMostNodes && numbers_.emplace(id, nodes_.size()).second)
      nodes_.push_back(id);
  }

  std::vector<InstructionId> neighbours(InstructionId id) const {
    std::vector<InstructionId> all(module_[id].operands.begin(), module_[id].operands.end());
    for (const Use use : module_.uses(id)) all.push_back(use.user);
    std::ranges::copy(module_.control_predecessors(id), std::back_inserter(all));
    std::ranges::copy(module_.control_successors(id), std::back_inserter(all));
    std::ranges::sort(all, {}, [&](InstructionId other) { return module_.order(other); });
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  // Hues a golden angle apart. A tuple, which has several buffers, stays white.
  std::string colour(InstructionId id) {
    const std::vector<Position> buffer = analyses_.buffer({id});
    if (!module_[id].shape.is_array() || buffer.empty()) return "white";
    const size_t number = buffers_.emplace(buffer.front(), buffers_.size()).first->second;
    return absl::StrFormat("%.3f %.2f 1", static_cast<double>(number * 382 % 1000) / 1000,
                           number % 2 == 0 ? 0.25 : 0.45);
  }

  std::string node(InstructionId id) {
    const Instruction& instruction = module_[id];
    std::string label =
        absl::StrCat(label_line(instruction.name), "\\n", std::string(name_of(instruction.opcode)),
                     " ", label_line(instruction.shape.text()));
    if (const std::string name = op_name(instruction); !name.empty()) {
      absl::StrAppend(&label, "\\n", label_line(name));
    }
    const auto hidden = std::ranges::count_if(
        neighbours(id), [&](InstructionId other) { return !numbers_.contains(other); });
    if (hidden > 0) absl::StrAppend(&label, "\\n+", hidden, " not shown");
    return absl::StrCat("  n", numbers_[id], " [label=\"", label, "\", fillcolor=\"", colour(id),
                        id == centre_ ? "\", penwidth=3];\n" : "\"];\n");
  }

  std::string edge(InstructionId from, InstructionId to, const std::string& attributes) {
    if (!numbers_.contains(from)) return "";
    return absl::StrCat("  n", numbers_[from], " -> n", numbers_[to], " [", attributes, "];\n");
  }

  const Analyses& analyses_;
  const Module& module_;
  InstructionId centre_;
  std::vector<InstructionId> nodes_;
  std::map<InstructionId, size_t> numbers_;
  std::map<Position, size_t> buffers_;
};

}  // namespace

std::string graph_around(const Analyses& analyses, InstructionId centre, int64_t radius) {
  return GraphWriter(analyses, centre, radius).write();
}

}  // namespace hlod
