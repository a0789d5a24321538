#include "cli/reduce/failing_pass.h"

#include <optional>
#include <span>

#include "cli/reduce/output.h"
#include "ir/syntax/printer.h"

namespace hlod::reduce {

void reduce_failure(const PassFailure& failure, HloFile& file, const Pipeline& pipeline,
                    PassSettings settings, const std::string& output, Environment& environment) {
  settings.edits = settings.text = settings.remarks = settings.saves_reproducer = false;
  const auto fails_alike = [&](const std::string& text) {
    HloFile candidate(text);
    try {
      run_passes(candidate, pipeline, settings);
    } catch (const PassFailure& other) {
      return other.pass == failure.pass && other.phase == failure.phase;
    } catch (const Error&) {  // Such as a pipeline that does not reach its fixed point.
      return false;
    }
    return false;
  };
  const auto test = [&](std::span<const std::string> one) {
    return fails_alike(one[0]) ? std::optional<size_t>(0) : std::nullopt;
  };
  // A wrong result must not be reduced to a rewrite that merely cannot be checked.
  for (const bool allow_unchecked : {settings.validate, settings.allow_unchecked}) {
    settings.allow_unchecked = allow_unchecked;
    for (const auto& unit : file.units()) {
      const std::string text = print_module(unit->module());
      if (fails_alike(text)) return reduce_into(output, text, {.test = test}, environment);
    }
  }
  environment.err("hlod: nothing was reduced, as the failure did not happen again\n");
}

}  // namespace hlod::reduce
