// Arguments that could be donated, and donations that come to nothing.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "daemon/reports/advice/advice.h"
#include "ir/core/transaction.h"

namespace hlod {
namespace {

// Each costs a plan.
constexpr size_t kMostArgumentsTried = 6;

// The arrays of one argument of the jitted function.
struct Argument {
  std::string name;  // Empty for those that the module does not name.
  std::vector<Part> leaves;
  int64_t bytes = 0;
};

// The outputs that take over no argument yet.
std::vector<Part> free_outputs(const Module& module) {
  const Part root(module, module[module.entry()].root);
  absl::flat_hash_set<Position> taken;
  for (const OutputAlias& alias : module.header().input_output_aliases) {
    taken.insert(root.at_index(alias.output_index).position());
  }
  std::vector<Part> outputs = root.leaves();
  std::erase_if(outputs, [&](const Part& output) {
    return taken.contains(output.position()) || !output.shape().is_array();
  });
  return outputs;
}

ShapeIndex index_within(const Module& module, const Part& part) {
  return module[part.position().instruction].shape.index_of(part.position().node);
}

// The largest few that an output could take over, in the order of the parameters.
std::vector<Argument> undonated_arguments(const Module& module) {
  absl::flat_hash_set<std::pair<int64_t, ShapeIndex>> donated;
  for (const OutputAlias& alias : module.header().input_output_aliases) {
    donated.insert({alias.operand, alias.operand_index});
  }
  for (const BufferDonor& donor : module.header().buffer_donors) {
    donated.insert({donor.parameter, donor.index});
  }
  absl::flat_hash_set<Shape> output_shapes;
  for (const Part& output : free_outputs(module)) output_shapes.insert(output.shape());

  std::vector<Argument> arguments;
  for (const InstructionId id : module.parameters(module.entry())) {
    const std::string path = op_name(module[id]), name = path.substr(0, path.find_first_of("[."));
    for (const Part& leaf : Part(module, id).leaves()) {
      if (!output_shapes.contains(leaf.shape()) ||
          donated.contains({module[id].parameter_number, index_within(module, leaf)})) {
        continue;
      }
      if (arguments.empty() || arguments.back().name != name) arguments.push_back({name});
      arguments.back().leaves.push_back(leaf);
      arguments.back().bytes = add_bytes(arguments.back().bytes, leaf.shape().byte_size());
    }
  }
  std::stable_sort(arguments.begin(), arguments.end(),
                   [](const Argument& a, const Argument& b) { return a.bytes > b.bytes; });
  arguments.resize(std::min(arguments.size(), kMostArgumentsTried));
  std::ranges::sort(arguments, {}, [&](const Argument& argument) {
    return module[argument.leaves[0].position().instruction].parameter_number;
  });
  return arguments;
}

// As JAX does it: each array goes to the first free output of its shape.
ModuleHeader with_donation(const Module& module, const Argument& argument, const Module& scratch) {
  absl::flat_hash_map<Shape, std::deque<ShapeIndex>> outputs;
  for (const Part& output : free_outputs(scratch)) {
    outputs[output.shape()].push_back(index_within(scratch, output));
  }
  ModuleHeader header = scratch.header();
  for (const Part& leaf : argument.leaves) {
    std::deque<ShapeIndex>& fitting = outputs[leaf.shape()];
    if (fitting.empty()) continue;
    header.input_output_aliases.push_back({fitting.front(),
                                           module[leaf.position().instruction].parameter_number,
                                           index_within(module, leaf)});
    fitting.pop_front();
  }
  return header;
}

}  // namespace

// Each saving comes on top of those before it, so that no output is counted twice.
void advise_on_donation(Consultation& consultation) {
  std::vector<Argument> arguments = undonated_arguments(consultation.module);
  std::erase_if(arguments,
                [&](const Argument& a) { return a.bytes < consultation.least_saving(); });
  if (arguments.empty()) return;
  Unit& unit = *consultation.scratch().units().front();
  const auto planned_bytes = [&] { return totals_of(plan_memory(unit.analyses())).total_bytes; };
  int64_t bytes = planned_bytes();
  const Transaction undone(unit.module());
  for (const Argument& argument : arguments) {
    Transaction trial(unit.module());
    unit.module().set_header(with_donation(consultation.module, argument, unit.module()));
    const int64_t saving = trial.changed() ? bytes - planned_bytes() : 0;
    if (saving < consultation.least_saving()) continue;
    trial.commit();
    bytes -= saving;
    const InstructionId first = argument.leaves[0].position().instruction;
    const std::string what = argument.name.empty()
                                 ? "the arguments that come back updated, such as " +
                                       argument_name(consultation.module, first)
                                 : "the argument `" + argument.name + "`";
    const std::string option =
        argument.name.empty() ? "donate_argnums=..." : "donate_argnames='" + argument.name + "'";
    consultation.advice.push_back(
        {.kind = "donate-argument",
         .summary = "donate this argument",
         .text = absl::StrCat("Donate ", what, " with jax.jit(..., ", option,
                              "), if the caller does not use it after the call. The result then "
                              "takes over its memory."),
         .saves_bytes = saving,
         .instruction = first});
  }
}

// JAX keeps a donation only if some output has as many elements, so that output is the near miss.
void advise_on_unused_donations(Consultation& consultation) {
  const Module& module = consultation.module;
  std::multimap<int64_t, Shape> outputs;
  for (const Part& output : free_outputs(module)) {
    outputs.emplace(output.shape().element_count(), output.shape());
  }
  for (const UnusedDonation& donation : consultation.plan.unused_donations) {
    const Shape& shape = Part::at(module, donation.parameter).shape();
    if (shape.byte_size() < consultation.least_saving()) continue;
    Advice advice{.kind = "unused-donation",
                  .summary = "this donation is unused",
                  .text = absl::StrCat("The donation of `",
                                       argument_name(module, donation.parameter.instruction), "`, ",
                                       shape.text_without_layout(), ", is unused, as "),
                  .instruction = donation.parameter.instruction};
    if (!donation.is_read) {
      advice.text += "the program never reads it. Do not pass it.";
      advice.saves_bytes = shape.byte_size();
    } else if (const auto near = outputs.find(shape.element_count()); near != outputs.end()) {
      absl::StrAppend(&advice.text, "the result that could take it over is ",
                      near->second.text_without_layout(),
                      ". Return that with the argument's shape and dtype.");
      advice.saves_bytes = outputs.extract(near).mapped().byte_size();
    } else {
      advice.text += "no result has its size. Return the updated array, or do not donate it.";
    }
    consultation.advice.push_back(std::move(advice));
  }
}

}  // namespace hlod
