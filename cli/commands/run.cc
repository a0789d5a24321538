#include <absl/strings/str_cat.h>

#include <map>

#include "analysis/memory/planned_run.h"
#include "cli/commands/commands.h"
#include "cli/commands/result_folder.h"
#include "cli/findings.h"
#include "cli/input.h"
#include "daemon/workspace/hlo_file.h"
#include "ir/eval/evaluator.h"
#include "ir/eval/npy.h"
#include "ir/eval/sample_values.h"
#include "ir/syntax/literal_text.h"

namespace hlod {
namespace {

EvaluationLimits limits_of(const Arguments& arguments) {
  const EvaluationLimits defaults;
  return {.steps = arguments.number("--max-steps").value_or(defaults.steps),
          .bytes = arguments.number("--max-bytes").value_or(defaults.bytes)};
}

Literal read_array(Environment& environment, const std::string& path, const Shape& shape) {
  const std::string bytes = environment.read(path);
  try {
    Literal array = read_npy(bytes, shape.type());
    if (fits(array.shape(), shape)) return array;
    throw Error("it holds " + array.shape().text_without_layout());
  } catch (const Error& error) {
    throw Error(absl::StrCat("cannot read ", environment.name_of(path), " as ",
                             shape.text_without_layout(), ": ", error.what()));
  }
}

size_t count_arrays(const Shape& shape) {
  size_t count = shape.is_array() ? 1 : 0;
  for (const Shape& element : shape.elements()) count += count_arrays(element);
  return count;
}

std::vector<Literal> entry_arguments(const Module& module, const Arguments& arguments,
                                     Environment& environment, Budget& budget) {
  std::vector<Shape> shapes;
  size_t arrays = 0;
  for (const InstructionId id : module.parameters(module.entry())) {
    shapes.push_back(module[id].shape);
    arrays += count_arrays(shapes.back());
    try {
      budget.hold(value_bytes(shapes.back()));
    } catch (const Error& error) {
      throw EvaluationError(id,
                            "cannot evaluate parameter %" + module[id].name + ": " + error.what());
    }
  }
  const std::vector<std::string>& paths = arguments.values("ARG.npy");
  const bool is_seeded = paths.empty() && arguments.has("--seed");
  if (!is_seeded && paths.size() != arrays) {
    throw Error(absl::StrCat("%", module[module.entry()].name, " takes ", arrays,
                             arrays == 1 ? " array" : " arrays", ", not ", paths.size(),
                             "; give an .npy file for each, or --seed for random ones"));
  }
  Random random(arguments.number("--seed").value_or(0));
  auto path = paths.begin();
  std::vector<Literal> values;
  for (const Shape& shape : shapes) {
    values.push_back(is_seeded ? sample_value(shape, Sampling::kOrdinary, random)
                               : build_value(shape, [&](const Shape& array) {
                                   return read_array(environment, *path++, array);
                                 }));
  }
  return values;
}

void supply_infeed(const Arguments& arguments, Environment& environment,
                   EvaluationContext& context) {
  const std::vector<std::string>& paths = arguments.values("--infeed");
  if (paths.empty()) return;
  context.supply_infeed([&paths, &environment, next = size_t{0}](const Shape& shape) mutable {
    if (next == paths.size()) throw Error("the files of --infeed are used up");
    return read_array(environment, paths[next++], shape);
  });
}

// Calls `write(series, array)` for the result, whose series is "", and then for "outfeed." and the
// other queues.
void for_each_output(const Literal& result, const std::vector<Effect>& effects,
                     absl::FunctionRef<void(const std::string&, const Literal&)> write) {
  for (const Literal* array : arrays_of(result)) write("", *array);
  for (const Effect& effect : effects) {
    for (const Literal* array : arrays_of(effect.value)) write(effect.queue + ".", *array);
  }
}

void print_outputs(Environment& environment, const Literal& result,
                   const std::vector<Effect>& effects) {
  std::map<std::string, int64_t> counts;
  for_each_output(result, effects, [&](const std::string& series, const Literal& array) {
    std::string line =
        absl::StrCat(series, counts[series]++, ": ", array.shape().text_without_layout(), " ");
    // An empty array can have any number of empty rows.
    if (array.shape().element_count() == 0) {
      line += "{}";
    } else {
      append_literal(line, array);
    }
    environment.out(line += '\n');
  });
}

void write_outputs(const Arguments& arguments, Environment& environment, const Literal& result,
                   const std::vector<Effect>& effects) {
  if (!arguments.has("--out")) return print_outputs(environment, result, effects);
  ResultFolder folder(environment.resolve(arguments.value("--out")), arguments.value("--out"));
  for_each_output(result, effects, [&](const std::string& series, const Literal& array) {
    folder.add(series, write_npy(array));
  });
  std::vector<std::string> inputs;
  for (const char* name : {"ARG.npy", "--infeed"}) {
    for (const std::string& path : arguments.values(name))
      inputs.push_back(environment.resolve(path));
  }
  folder.commit(inputs);
}

ExitStatus run(const Arguments& arguments, Environment& environment) {
  EvaluationContext context(limits_of(arguments), arguments.number("--seed").value_or(0));
  const std::shared_ptr<HloFile> file = load_valid_file(arguments, environment);
  if (!file) return kFailure;
  const std::string& path = arguments.value("FILE");
  Unit& unit = *file->units().front();
  const Module& module = unit.module();
  if (file->units().size() > 1 || !module.entry()) {
    throw Error(environment.name_of(path) + " must hold exactly one module to be run");
  }
  supply_infeed(arguments, environment, context);
  try {
    const std::vector<Literal> values =
        entry_arguments(module, arguments, environment, context.budget());
    const Literal result =
        arguments.has("--planned")
            ? run_planned(module, plan_execution(unit.analyses()), values, context)
            : evaluate(module, module.entry(), values, context);
    write_outputs(arguments, environment, result, context.effects());
    return kSuccess;
  } catch (const EvaluationError& error) {
    const Fault fault{.where = {.instruction = error.instruction},
                      .code = "cannot-evaluate",
                      .message = error.what()};
    environment.report(path, describe(*file, {unit.locate(fault)}));
    return kFailure;
  }
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Evaluate a module on one device",
          .parameters =
              {file_parameter(),
               {.name = "ARG.npy",
                .help = "The entry's arguments, tuples in depth-first order",
                .repeated = true},
               {.name = "--out",
                .value_name = "DIR",
                .help = "Write DIR/0.npy, DIR/1.npy, ... instead of printing the results"},
               output_parameter(),
               {.name = "--planned", .help = "Run inside the buffers that `hlod memory` plans"},
               {.name = "--seed",
                .value_name = "N",
                .help = "Make up the arguments if none are given; also seeds rng, infeed and recv"},
               {.name = "--infeed",
                .value_name = "FILE.npy",
                .help = "The next array for infeed",
                .repeated = true},
               {.name = "--max-steps",
                .value_name = "N",
                .help = "Give up after about N operations on single elements"},
               {.name = "--max-bytes",
                .value_name = "N",
                .help = "Give up before more than N bytes of arrays are alive"}},
          .examples = {"hlod run model.hlo x.npy weights.npy --out results",
                       "hlod run model.hlo --seed 1"},
          .run = run};
}

}  // namespace hlod
