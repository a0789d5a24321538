#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/core/module.h"

namespace hlod {

struct VerifierOptions {
  bool layout_sensitive = false;
};

// Keeps a module's faults current. It says nothing about a placeholder, or about what may only
// follow from one: the parser has reported those.
class Verifier {
 public:
  explicit Verifier(const Module& module, VerifierOptions options = {});
  ~Verifier();

  // Checks what the changes since the last call can affect.
  void update();
  // As of the last update, in no particular order. Costs what there is to report.
  std::vector<Fault> faults() const;
  // How many instructions and computations it has checked so far.
  uint64_t work() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hlod
