// What a name stands for. Editors ask after nearly every edit, so it stays short.
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analysis/cost/operation_cost.h"
#include "daemon/lsp/creating_passes.h"
#include "daemon/lsp/features.h"
#include "daemon/lsp/mentions.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"
#include "daemon/reports/amounts.h"
#include "daemon/reports/byte_sizes.h"
#include "ir/core/source_location.h"

namespace hlod {
namespace {

constexpr size_t kMostValues = 6;
constexpr int64_t kMostElements = 4;
constexpr size_t kMostFrames = 6;
// Adding up the bytes of a tuple visits all of it.
constexpr uint32_t kMostNodesSummedAnew = 64;

// The size of the wide tuple that was last asked about.
struct WideTuple {
  Shape shape;
  int64_t bytes = 0;
};

class Description {
 public:
  Description(Unit& unit, Markup markup) : unit_(unit), module_(unit.module()), markup_(markup) {}

  std::string of(InstructionId id, CreatingPasses& passes) {
    const Shape& shape = module_[id].shape;
    text_ = absl::StrCat(code(value_name(module_, {id})), ": ", code(shape_summary(shape)));
    if (!shape.is_unknown()) absl::StrAppend(&text_, ", ", size_text(bytes_of(shape)));
    absl::StrAppend(&text_, ", ", counted(module_.uses(id).size(), "use"), "\n");
    add_cost(id);
    add_flow(id);
    add_source(id);
    if (const auto& pass = passes.of(module_[id].name.str())) add("Created by", code(*pass));
    return std::move(text_);
  }

  std::string of(ComputationId id) {
    text_ =
        absl::StrCat(code("%" + module_[id].name), ": ", id == module_.entry() ? "the entry, " : "",
                     counted(module_.size(id), "instruction"), ", ",
                     counted(module_.parameters(id).size(), "parameter"), ", ",
                     counted(module_.callers(id).size(), "caller"), "\n");
    if (const InstructionId root = module_[id].root) {
      add("Returns", absl::StrCat(code(value_name(module_, {root})), ": ",
                                  code(shape_summary(module_[root].shape))));
    }
    return std::move(text_);
  }

 private:
  std::string code(std::string_view text) const { return verbatim(text, markup_); }

  void add(const std::string& label, const std::string& text) {
    absl::StrAppend(&text_, "\n- ", label, ": ", text);
  }

  void add(const std::string& label, const std::vector<Position>& values) {
    if (!values.empty()) add(label, value_names(module_, values, kMostValues, markup_));
  }

  int64_t bytes_of(const Shape& shape) const {
    if (shape.node_count() <= kMostNodesSummedAnew) return shape.byte_size();
    WideTuple& last = unit_.attachments().get<WideTuple>();
    last = {shape, last.shape == shape ? last.bytes : shape.byte_size()};
    return last.bytes;
  }

  void add_cost(InstructionId id) {
    if (module_[id].opcode == Opcode::kTuple) return;
    const std::optional<Cost> cost = local_cost(module_, id);
    if (!cost || cost->is_zero()) return;
    const auto count = [](double amount, const char* unit) {
      return amount == 0 ? "" : amount_text(to_amount(amount), Quantity::kCount) + unit;
    };
    add("Cost", absl::StrCat(count(cost->flops, " FLOPs, "),
                             count(cost->transcendentals, " transcendentals, "),
                             size_text(to_amount(cost->bytes)), " accessed"));
  }

  void add_flow(InstructionId id) {
    const Analyses& analyses = unit_.analyses();
    const Part whole(module_, id);
    add("Value from", analyses.values({id}));
    for (int64_t i = 0; i < std::min(whole.tuple_size(), kMostElements); ++i) {
      add(absl::StrCat("Element ", i, " from"), analyses.values(whole[i].position()));
    }
    add("Points to", analyses.points_to({id}));
    std::vector<Position> others = analyses.buffer({id});
    std::erase(others, Position{id});
    others.empty() ? add("Buffer", "its own") : add("Buffer shared with", others);
  }

  void add_source(InstructionId id) {
    if (const std::string name = op_name(module_[id]); !name.empty()) add("Operation", code(name));
    const std::vector<SourceFrame> stack = source_stack(module_, id);
    for (size_t i = 0; i < std::min(stack.size(), kMostFrames); ++i) {
      add(i == 0 ? "Source" : "Called from", code(absl::StrCat(stack[i].file, ":", stack[i].line)));
      if (!stack[i].function.empty()) absl::StrAppend(&text_, " in ", code(stack[i].function));
    }
    if (stack.size() > kMostFrames) {
      absl::StrAppend(&text_, ", and ", counted(stack.size() - kMostFrames, "more frame"));
    }
  }

  Unit& unit_;
  const Module& module_;
  const Markup markup_;
  std::string text_;
};

// The client lists the formats in the order of its preference.
bool prefers_markdown(const Session& session) {
  const Json* listed = session.capability({"textDocument", "hover", "contentFormat"});
  const auto* formats = listed ? listed->get_if<Json::Array>() : nullptr;
  return formats != nullptr && std::ranges::find(*formats, Json("markdown")) <
                                   std::ranges::find(*formats, Json("plaintext"));
}

Json hover(Call& call) {
  const Caret caret = caret_of(call);
  const std::optional<Mention> mention = mention_at(caret.document(), caret.offset);
  if (!mention) return nullptr;
  const bool is_markdown = prefers_markdown(session_of(call.client()));
  Description description(caret.unit(), is_markdown ? Markup::kMarkdown : Markup::kPlain);
  const auto [instruction, computation] = mention->symbol;
  Json contents, result;
  contents.set("kind", is_markdown ? "markdown" : "plaintext");
  auto& passes = call.document().attachments().get<CreatingPasses>(call.uri());
  contents.set("value",
               instruction ? description.of(instruction, passes) : description.of(computation));
  result.set("contents", std::move(contents)).set("range", caret.range(mention->span));
  return result;
}

}  // namespace

Feature hover_feature() { return {{{"textDocument/hover", hover}}, {{"hoverProvider", true}}}; }

}  // namespace hlod
