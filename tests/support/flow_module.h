// Random HLO text that is rich in forwarding: nested loops, branches, shared callees, tuples,
// fusions and updates in place. It is valid, but its loops need not end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace hlod::test {

// The same choices for a seed with every standard library.
class Chance {
 public:
  explicit Chance(uint32_t seed) : engine_(seed) {}

  size_t below(size_t limit) { return engine_() % limit; }
  bool one_in(size_t count) { return below(count) == 0; }
  template <typename List>
  const auto& among(const List& list) {
    return list[below(std::size(list))];
  }

 private:
  std::mt19937 engine_;
};

// What an instruction can name.
struct Scope {
  struct Definition {
    std::string name, shape;
  };
  std::vector<Definition> definitions;
  // Names a computation for a role, which is the first word of its name: `body`, `test`, `branch`,
  // `pass`, `leaf`, `fused` or `less`.
  std::function<std::string(std::string_view role)> callee;

  // One of that shape, or a name that is not defined.
  std::string pick(std::string_view shape, Chance& chance) const;
};

// An instruction's shape, and its text from the opcode on.
struct Operation {
  std::string shape, text;
};
// Of the given shape if it knows any such, and otherwise of any.
Operation random_operation(const Scope& scope, Chance& chance, std::string_view shape = {});

// Some 150 instructions, one on each line.
std::string random_flow_module(uint32_t seed);

}  // namespace hlod::test
