#include "daemon/reports/graph.h"

#include <cstdio>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "daemon/workspace/lookup.h"
#include "support/error.h"
#include "support/io/files.h"

namespace hlod {
namespace {

constexpr int64_t kDefaultRadius = 3;

// Graphviz writes to our own standard output. Nothing of the user's is in the command.
void draw_svg(const std::string& dot) {
  FILE* const pipe = popen("dot -Tsvg", "w");
  if (pipe == nullptr) throw_system_error("cannot start Graphviz");
  std::fwrite(dot.data(), 1, dot.size(), pipe);
  if (pclose(pipe) != 0) throw Error("`dot` failed; --svg needs Graphviz to be installed");
}

ExitStatus graph(const Arguments& arguments, Environment& environment) {
  const int64_t radius = arguments.number("--radius").value_or(kDefaultRadius);
  const std::shared_ptr<HloFile> file = load_valid_file(arguments, environment);
  if (!file) return kFailure;
  const auto [unit, centre] =
      find_instruction(*file, {.instruction = arguments.value("--around"),
                               .computation = arguments.has("--computation")
                                                  ? std::optional(arguments.value("--computation"))
                                                  : std::nullopt});
  const std::string dot = graph_around(unit->analyses(), centre, radius);
  arguments.has("--svg") ? draw_svg(dot) : environment.out(dot);
  return kSuccess;
}

}  // namespace

Command graph_command() {
  return {.name = "graph",
          .summary = "Draw the instructions around one, coloured by buffer",
          .parameters = {file_parameter(),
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
          .examples = {"hlod graph model.hlo --around copy.6 --svg > copy.svg"},
          .run = graph};
}

}  // namespace hlod
