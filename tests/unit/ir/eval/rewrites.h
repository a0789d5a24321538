#pragma once

#include <array>
#include <initializer_list>
#include <string>

#include "ir/eval/validation.h"
#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {

// Replaces each first name by the second, as a pass would.
inline Validation validate_rewrites(const std::string& text,
                                    std::initializer_list<std::array<const char*, 2>> rewrites,
                                    const ValidationOptions& options = {}) {
  const auto document = verified(text);
  Module& module = document->module();
  const Transaction transaction(module);
  for (const auto& [from, to] : rewrites) {
    const InstructionId old = module.find_all(from).at(0), replacement = module.find_all(to).at(0);
    while (!module.uses(old).empty())
      module.set_operand(module.uses(old)[0].user, module.uses(old)[0].index, replacement);
    if (module.is_root(old)) module.set_root(module.parent(old), replacement);
    module.remove(old);
  }
  return validate(module, transaction, options);
}

}  // namespace hlod::test
