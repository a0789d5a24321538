// Values of the forward pass that wait for the backward pass.
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/memory/trip_count.h"
#include "daemon/reports/advice/advice.h"
#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/scope.h"

namespace hlod {
namespace {

// The same intermediate value of each layer, be the layers unrolled or stacked by a scan.
struct Activation {
  Position value;
  int64_t bytes = 0, layers = 0;

  int64_t bytes_per_layer() const { return bytes / layers; }
};

// Largest first.
std::vector<Activation> activations_at_peak(const Consultation& consultation) {
  const Module& module = consultation.module;
  Attribution& attribution = consultation.subject.attribution();
  const auto phase_of = [&](InstructionId id) {
    return scope_of(attribution.op_name_of(id)).phase;
  };
  std::map<std::tuple<std::string, int64_t, std::string, uint32_t>, Activation> by_origin;
  for (const auto& [index, lifetime] : consultation.profile.at_peak) {
    const PlannedBuffer& buffer = consultation.plan.buffers[index];
    const InstructionId id = lifetime.value.instruction;
    if (consultation.plan.allocations[buffer.allocation].is_parameter || buffer.bytes == 0 ||
        phase_of(id) != "forward" ||
        phase_of(consultation.plan.steps[lifetime.end]) != "backward") {
      continue;
    }
    std::string name = attribution.op_name_of(id);
    std::erase_if(name, absl::ascii_isdigit);  // As in layer0, layer1.
    const auto& source = attribution.source_of(id);
    const Shape& shape = Part::at(module, lifetime.value).shape();
    Activation& activation =
        by_origin[{name, source ? source->line : 0, shape.text(), lifetime.value.node}];
    const bool is_stacked = module[id].opcode == Opcode::kWhile && shape.rank() > 0 &&
                            trip_count(module, id) == shape.dimension(0);
    activation = {lifetime.value, add_bytes(activation.bytes, buffer.bytes),
                  activation.layers + (is_stacked ? shape.dimension(0) : 1)};
  }
  std::vector<Activation> all;
  for (const auto& [origin, activation] : by_origin) all.push_back(activation);
  std::stable_sort(all.begin(), all.end(),
                   [](const Activation& a, const Activation& b) { return a.bytes > b.bytes; });
  return all;
}

}  // namespace

// Rematerialization happens in JAX, so there is no changed module to plan. It keeps each layer's
// input, which is taken to be the smallest activation of some weight, and one layer's activations.
void advise_on_activations(Consultation& consultation) {
  constexpr int64_t kMinorShare = 32;
  const std::vector<Activation> activations = activations_at_peak(consultation);
  int64_t kept = 0;
  for (const Activation& activation : activations) {
    if (activation.layers > 1) kept = add_bytes(kept, activation.bytes);
  }
  const Activation *largest = nullptr, *input = nullptr;
  int64_t layers = INT64_MAX;
  for (const Activation& activation : activations) {
    if (activation.layers == 1 || activation.bytes < kept / kMinorShare) continue;
    if (!largest) largest = &activation;
    if (!input || activation.bytes_per_layer() < input->bytes_per_layer()) input = &activation;
    layers = std::min(layers, activation.layers);
  }
  if (!largest) return;
  const int64_t saving = (kept - input->bytes_per_layer() * layers) / layers * (layers - 1);
  if (saving < consultation.least_saving()) return;
  const Shape& shape = Part::at(consultation.module, largest->value).shape();
  consultation.advice.push_back(
      {.kind = "kept-activations",
       .summary = "kept for the backward pass",
       .text = absl::StrCat(size_text(kept), " of activations of ", layers,
                            " layers are kept for the backward pass, above all this ",
                            shape.text_without_layout(),
                            ". Wrap the layer in jax.checkpoint (nn.remat in Flax) to compute them "
                            "again. That costs one more forward pass; the saving is an estimate."),
       .saves_bytes = saving,
       .instruction = largest->value.instruction});
}

}  // namespace hlod
