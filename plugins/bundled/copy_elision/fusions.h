// Taking loop fusions apart, and making small ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hlod/builder.h"

namespace hlod::sdk {

// A fusion whose body may hold any indexing or elementwise operation, and is its own.
bool is_loop_fusion(Instruction step);
// The root of a loop fusion, or else the step itself.
Instruction operation_of(Instruction step);
// The operand for which a fused parameter stands; a step itself. None for other fused instructions.
Instruction step_behind(Instruction step, Instruction part);

// Builds the body of a new loop fusion.
class FusionBuilder {
 public:
  // The fusion will stand ahead of `anchor`.
  FusionBuilder(Instruction anchor, std::string_view stem);

  Builder body() const { return Builder(body_); }
  Instruction take(Instruction operand);  // Returns its parameter, a new one each time.
  Instruction finish(Instruction root) const;

 private:
  Instruction anchor_;
  std::string_view stem_;
  Computation body_;
  std::vector<Instruction> operands_;
};

// Puts a bare step, whose first operand it updates, into a loop fusion. A fusion stays as it is.
Instruction fuse(Instruction update);
// Returns the new parameter.
Instruction add_operand(Instruction fusion, Instruction operand);
// Leaves one parameter for each operand that is used. XLA judges by an operand's first parameter
// alone whether the result may overwrite it.
void tidy_operands(Instruction fusion);
// As the root of a fusion of its own, an update would overwrite its operand.
bool is_harmless_to_outline(Instruction part);
// Computes a fused instruction in a step of its own, ahead of the fusion, and returns that step.
Instruction outline(Instruction fusion, Instruction part, std::string_view stem);

// The small values through which alone a fusion sees some large operands.
struct SmallReads {
  std::vector<Instruction> parts;   // Fused instructions, in the order of the text.
  std::vector<Instruction> inputs;  // The operands of the fusion that they depend on.
  int64_t bytes = 0;                // What computing them apart would add.
};
std::optional<SmallReads> small_reads(Instruction fusion, Span<Instruction> parameters);

}  // namespace hlod::sdk
