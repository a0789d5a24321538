// Arrays that are larger than they need be.
#include <absl/strings/str_cat.h>

#include <map>

#include "analysis/memory/padding.h"
#include "daemon/reports/advice/advice.h"
#include "daemon/reports/byte_sizes.h"

namespace hlod {

void advise_on_constants(Consultation& consultation) {
  constexpr int64_t kLargeConstantBytes = 256 << 10;
  const Module& module = consultation.module;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      const Shape& shape = module[id].shape;
      if (module[id].opcode != Opcode::kConstant || shape.byte_size() < kLargeConstantBytes)
        continue;
      consultation.advice.push_back(
          {.kind = "large-constant",
           .summary = "baked into the program",
           .text = absl::StrCat("The constant ", shape.text_without_layout(),
                                " is baked into the program, which makes compiling slow and keeps "
                                "a copy in each executable. Pass the array as an argument, rather "
                                "than closing over it."),
           .saves_bytes = shape.byte_size(),
           .saving = Advice::kProgramSize,
           .instruction = id});
    }
  }
}

void advise_on_padding(Consultation& consultation) {
  struct Padded {
    InstructionId first;
    int64_t count = 0, bytes = 0, padding = 0;
  };
  std::map<std::string, Padded> by_shape;
  for (const Padding& array : padding_at_peak(consultation.module, consultation.profile)) {
    if (array.bytes <= 2 * array.data_bytes) continue;
    const std::string shape = Part::at(consultation.module, array.value).shape().text();
    Padded& all = by_shape.try_emplace(shape, Padded{array.value.instruction}).first->second;
    all = {all.first, all.count + 1, add_bytes(all.bytes, array.bytes),
           add_bytes(all.padding, array.bytes - array.data_bytes)};
  }
  for (const auto& [shape, all] : by_shape) {
    if (all.padding < consultation.least_saving()) continue;
    consultation.advice.push_back(
        {.kind = "mostly-padding",
         .summary = "mostly padding",
         .text = absl::StrCat("The shape ", shape, " is mostly padding: at the peak, ", all.count,
                              all.count == 1 ? " such array takes " : " such arrays take ",
                              size_text(all.bytes), " for ", size_text(all.bytes - all.padding),
                              " of data. Reshape or transpose it so that its last axes are "
                              "multiples of the tile."),
         .saves_bytes = all.padding,
         .instruction = all.first});
  }
}

}  // namespace hlod
