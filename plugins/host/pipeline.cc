#include "plugins/host/pipeline.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "ir/core/limits.h"
#include "ir/syntax/cursor.h"
#include "support/suggest.h"

namespace hlod {
namespace {

// An option or a rule of a pass.
template <typename Declared>
const Declared& find_declared(const PassInfo& pass, const std::vector<Declared>& all,
                              const std::string& kind, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Declared::name);
  if (found != all.end()) return *found;
  Suggester suggester(name);
  for (const Declared& declared : all) suggester.consider(declared.name);
  throw Error("pass '" + pass.name + "' has no " + kind + " '" + std::string(name) + "'" +
              suggester.hint());
}

bool ends_value(char c) { return c == ',' || c == '}' || c == '"' || is_space(c); }

class PipelineParser {
 public:
  PipelineParser(std::string_view text, const PassTable& table) : cursor_(text), table_(table) {}

  Pipeline parse() {
    if (cursor_.at_end()) return {};
    Pipeline pipeline = steps(0);
    if (!cursor_.at_end()) cursor_.fail_expected("','");
    return pipeline;
  }

 private:
  Pipeline steps(int depth) {
    if (depth > limits::kNesting) cursor_.fail("it is nested too deeply");
    Pipeline pipeline;
    do {
      pipeline.push_back(step(depth));
    } while (cursor_.eat(','));
    return pipeline;
  }

  Step step(int depth) {
    const std::string_view name = cursor_.expect_word("the name of a pass");
    if (name == "fixed-point" && cursor_.eat('(')) {
      Step loop{.repeated = steps(depth + 1)};
      cursor_.expect(')');
      return loop;
    }
    Step step{.pass = table_.find(name)};
    for (const OptionInfo& option : step.pass.info->options)
      step.options[option.name] = option.default_value;
    if (cursor_.peek() == '{') cursor_.list('{', '}', [&] { option(step); });
    return step;
  }

  void option(Step& step) {
    const PassInfo& pass = *step.pass.info;
    const OptionInfo& option =
        find_declared(pass, pass.options, "option", cursor_.expect_word("an option"));
    std::string given = "true";
    if (option.type != OptionType::kFlag || cursor_.peek() == '=') {
      cursor_.expect('=');
      given = value();
    }
    check_option_value(option, given);
    if (option.name == kDisableOption && !pass.rules.empty()) {
      for (const std::string& rule : split_rule_names(given))
        find_declared(pass, pass.rules, "rule", rule);
    }
    step.options[option.name] = std::move(given);
  }

  std::string value() {
    if (cursor_.peek() == '"') return unquote(cursor_.quoted());
    const std::string_view rest = cursor_.text().substr(cursor_.offset());
    std::string bare(rest.begin(), std::ranges::find_if(rest, ends_value));
    cursor_.seek(cursor_.offset() + bare.size());
    return bare;
  }

  Cursor cursor_;
  const PassTable& table_;
};

}  // namespace

std::string Step::text() const {
  std::vector<std::string> given;
  for (const OptionInfo& option : pass.info->options) {
    const std::string& value = options.at(option.name);
    if (value == option.default_value) continue;
    given.push_back(option.name + "=" +
                    (std::ranges::any_of(value, ends_value) ? quote(value) : value));
  }
  return given.empty() ? pass.info->name : pass.info->name + "{" + absl::StrJoin(given, ",") + "}";
}

std::vector<PassRef> passes_in(const Pipeline& pipeline) {
  std::vector<PassRef> passes;
  for (const Step& step : pipeline) {
    if (step.pass.info) passes.push_back(step.pass);
    for (PassRef& pass : passes_in(step.repeated)) passes.push_back(std::move(pass));
  }
  return passes;
}

Pipeline parse_pipeline(std::string_view text, const PassTable& table) {
  try {
    return PipelineParser(text, table).parse();
  } catch (const SyntaxError& error) {
    throw Error("in the list of passes, at character " + std::to_string(error.span.begin + 1) +
                ": " + error.what());
  }
}

}  // namespace hlod
