// The parser's diagnostics. Those that depend on text outside their own segment are made here, on
// request and from the current module, so that no edit has to keep them up to date.

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "ir/core/limits.h"
#include "ir/document/cut_off.h"
#include "ir/document/document_state.h"
#include "ir/syntax/source_file.h"
#include "ir/verify/shape_match.h"
#include "support/suggest.h"

namespace hlod {
namespace {

using verify::brief_text;

// A misspelt name is compared with this many definitions ahead of it, however large the module.
constexpr int kSuggestionReach = 48;

bool has_name(const Instruction& instruction) { return !instruction.name.empty(); }
bool has_name(const Computation& computation) { return !computation.is_implicit; }

// Considers from anywhere the definitions whose name the word merely extends, and the nearest.
template <typename Key>
Suggester suggest(const Module& module, std::string_view word, Key user, auto find_visible) {
  Suggester suggester(word);
  for (size_t cut = 1; cut < std::min<size_t>(word.size(), 8); ++cut) {
    const std::string_view prefix = word.substr(0, word.size() - cut);
    if (find_visible(prefix)) suggester.consider(prefix);
  }
  int reach = kSuggestionReach;
  for (Key id = module.previous(user); id && reach > 0; id = module.previous(id)) {
    if (!has_name(module[id])) continue;
    suggester.consider(module[id].name);
    --reach;
  }
  return suggester;
}

class Collector {
 public:
  explicit Collector(const Document& document)
      : document_(document), state_(document.state()), module_(state_.module) {}

  std::vector<Diagnostic> run() {
    collect(state_.with_errors, Severity::kError);
    collect(state_.with_warnings, Severity::kWarning);
    std::erase_if(state_.suspect_instructions, [&](auto id) { return !check(id); });
    std::erase_if(state_.suspect_computations, [&](auto id) { return !check(id); });
    check_whole();
    std::ranges::sort(found_);
    return std::move(found_);
  }

 private:
  Span name_of(InstructionId id) const { return document_.locate(Anchor{id}); }
  Span name_of(ComputationId id) const { return document_.locate(Anchor{.computation = id}); }

  Diagnostic& error(Span span, std::string code, std::string message) {
    return found_.emplace_back(
        Diagnostic{.where = span, .code = std::move(code), .message = std::move(message)});
  }

  // A newer XLA may use a new word on every line. It is warned of where it first stands.
  bool is_repeated_unknown(const Diagnostic& diagnostic, const Segment& segment) {
    return diagnostic.code.starts_with("unknown-") &&
           !unknown_words_.emplace(diagnostic.code, segment.slice(diagnostic.where)).second;
  }

  // One more than will be shown, so that whoever shows them knows that there are more.
  void collect(const Document::State::SegmentSet& segments, Severity severity) {
    const size_t enough = found_.size() + limits::kDiagnostics + 1;
    for (auto id = segments.begin(); id != segments.end() && found_.size() < enough; ++id) {
      const Segment& segment = state_[*id];
      const auto base = [&] { return state_.offset_of(*id); };
      for (const Diagnostic& diagnostic : segment.extras()->diagnostics) {
        if (diagnostic.severity != severity || found_.size() == enough) continue;
        if (is_repeated_unknown(diagnostic, segment)) continue;
        found_.emplace_back(diagnostic).where = LocalSpan(diagnostic.where).from(base());
      }
      for (const MissingName& missing : segment.extras()->missing_names) {
        if (severity != Severity::kError || found_.size() == enough) break;
        const Span span = LocalSpan(missing.span).from(base());
        const std::string name(segment.slice(missing.span));
        missing.scope ? explain_operand(span, name, missing.user)
                      : explain_callee(span, name, module_.parent(missing.user));
      }
    }
  }

  void explain_operand(Span span, const std::string& name, InstructionId user) {
    const ComputationId scope = module_.parent(user);
    if (const InstructionId later = module_.find(scope, name)) {
      error(span, "use-before-definition",
            "'" + name +
                "' is used before its definition; operands come first, and cannot form "
                "a cycle")
          .related = {{name_of(later), "defined here"}};
      return;
    }
    const Suggester suggester = suggest(module_, name, user, [&](std::string_view other) {
      const InstructionId id = module_.find(scope, other);
      return id && module_.order(id) < module_.order(user);
    });
    error(span, "undefined-name",
          "no instruction in this computation is named '" + name + "'" + suggester.hint())
        .fix = suggester.best();
  }

  void explain_callee(Span span, const std::string& name, ComputationId caller) {
    if (const ComputationId later = module_.find_computation(name)) {
      error(span, "use-before-definition",
            later == caller ? "'" + name + "' calls itself; HLO has no recursion"
                            : "'" + name +
                                  "' is called before its definition; callees come "
                                  "first, and HLO has no recursion")
          .related = {{name_of(later), "defined here"}};
      return;
    }
    const Suggester suggester = suggest(module_, name, caller, [&](std::string_view other) {
      const ComputationId id = module_.find_computation(other);
      return id && module_.order(id) < module_.order(caller);
    });
    error(span, "undefined-name", "no computation is named '" + name + "'" + suggester.hint()).fix =
        suggester.best();
  }

  template <typename Key>
  bool check_unique(Key id, Key first) {
    if (first == id) return false;
    error(name_of(id), "duplicate-name", "'" + module_[id].name + "' is already defined")
        .related = {{name_of(first), "first defined here"}};
    return true;
  }

  template <typename Key>
  void check_marked_once(std::span<const Key> marked, const std::string& message) {
    for (size_t i = 1; i < marked.size(); ++i) {
      error(name_of(marked[i]), "syntax", message).related = {{name_of(marked[0]), "the first"}};
    }
  }

  // These two say whether there was anything to report.
  bool check(InstructionId id) {
    return check_unique(id, module_.find(module_.parent(id), module_[id].name));
  }

  bool check(ComputationId id) {
    const size_t before = found_.size();
    const ComputationText& text = state_.computations.get(id);
    check_unique(id, module_.find_computation(module_[id].name));
    check_marked_once<InstructionId>(text.marked_roots, "a computation has only one ROOT");
    const InstructionId root = module_[id].root;
    if (!root) {
      error(name_of(id), "empty-computation", "a computation needs at least one instruction");
    } else if (const Shape& shape = module_[root].shape;
               !text.written_result.is_unknown() && !shape.is_unknown() &&
               !equal_ignoring_layout(text.written_result, shape)) {
      Diagnostic& mismatch = error(text.result_span.from(state_.offset_of(text.open)), "signature",
                                   "the signature promises " + brief_text(text.written_result) +
                                       ", but the root is " + brief_text(shape));
      mismatch.related = {{name_of(root), "the root"}};
      mismatch.fix = shape.text_without_layout();
    }
    return found_.size() > before;
  }

  void check_whole() {
    const size_t size = document_.size();
    check_marked_once<ComputationId>(state_.marked_entries, "a module has only one ENTRY");
    if (!module_.entry() && state_.with_errors.empty()) {
      error({size, size}, "empty-module", "a module needs at least one computation");
    }
    const Span first_header = document_.locate(Anchor{});
    for (const SegmentId id : state_.with_preamble) {
      for (const Entry& entry : state_[id].entries()) {
        const size_t begin = state_.offset_of(id) + entry.span.begin;
        if (entry.kind != Statement::kModuleHeader || begin == first_header.begin) continue;
        error({begin, begin + (first_header.end - first_header.begin)}, "syntax",
              "a second module needs a line `// -----` ahead of it");
      }
    }
  }

  const Document& document_;
  const Document::State& state_;
  const Module& module_;
  std::vector<Diagnostic> found_;
  std::set<std::pair<std::string_view, std::string_view>> unknown_words_;
};

}  // namespace

std::vector<Diagnostic> Document::diagnostics() const {
  constexpr size_t kSniffedBytes = 4096;
  if (!state_->with_errors.empty()) {
    if (auto message = foreign_format(text({0, kSniffedBytes}))) {
      return {{.code = "not-hlo", .message = std::move(*message)}};
    }
  }
  std::vector<Diagnostic> diagnostics = Collector(*this).run();
  explain_cut_off(*this, diagnostics);
  return diagnostics;
}

}  // namespace hlod
