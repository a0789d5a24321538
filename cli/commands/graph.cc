#include "daemon/reports/graph.h"

#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "cli/report_input.h"
#include "daemon/workspace/lookup.h"
#include "support/error.h"
#include "support/io/files.h"
#include "support/io/process.h"

namespace hlod {
namespace {

constexpr int64_t kDefaultRadius = 3;

// Through files and not pipes, so that neither side waits for the other to read.
std::string svg_of(const std::string& dot) {
  const Descriptor input = anonymous_file("dot"), output = anonymous_file("svg");
  write_all(input.get(), dot, "Graphviz's input");
  lseek(input.get(), 0, SEEK_SET);
  const pid_t child =
      spawn({.words = {"dot", "-Tsvg"},
             .descriptors = {{STDIN_FILENO, input.get()}, {STDOUT_FILENO, output.get()}}},
            "--svg needs Graphviz, and `dot` cannot be started");
  if (!wait_for(child)) throw Error("Graphviz could not draw the graph");
  std::string svg(file_size(output.get(), "Graphviz's output"), '\0');
  read_at(output.get(), 0, svg, "Graphviz's output");
  return svg;
}

ExitStatus graph(const Arguments& arguments, Environment& environment) {
  const int64_t radius = arguments.number("--radius").value_or(kDefaultRadius);
  const std::shared_ptr<HloFile> file = load_for_reports(arguments.value("FILE"), {}, environment);
  if (!file) return kFailure;
  const auto [unit, centre] =
      find_instruction(*file, {.instruction = arguments.value("--around"),
                               .computation = arguments.has("--computation")
                                                  ? std::optional(arguments.value("--computation"))
                                                  : std::nullopt});
  const std::string dot = graph_around(unit->analyses(), centre, radius);
  environment.out(arguments.has("--svg") ? svg_of(dot) : dot);
  return kSuccess;
}

}  // namespace

Command graph_command() {
  return {.name = "graph",
          .summary = "Draw the instructions around one, coloured by buffer",
          .parameters = {file_parameter(),
                         output_parameter(),
                         {.name = "--around",
                          .value_name = "NAME",
                          .help = "The instruction in the middle",
                          .required = true},
                         {.name = "--computation",
                          .value_name = "NAME",
                          .help = "Its computation, if several have that name"},
                         {.name = "--radius",
                          .value_name = "N",
                          .help = "How many edges to follow (default 3)"},
                         {.name = "--svg", .help = "Write SVG, through Graphviz, and not DOT"}},
          .examples = {"hlod graph model.hlo --around copy.6 --svg -o copy.svg"},
          .run = graph};
}

}  // namespace hlod
