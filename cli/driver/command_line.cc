// The only file that includes CLI11, which is slow to compile.
#include "cli/driver/command_line.h"

#include <CLI/CLI.hpp>

#include "support/io/version.h"
#include "support/suggest.h"

namespace hlod {
namespace {

constexpr const char* kFooter = R"(Examples:
  hlod check /tmp/xla_dump
  hlod analyze model.hlo --kind alias
  hlod opt model.hlo --passes=algsimp,dce

'hlod COMMAND --help' has more. FILE may be '-'. A last argument @PATH names a file of arguments,
one to a line. With --persistent_worker, hlod serves Bazel's JSON worker protocol.
Exit status: 0 fine, 1 a fault in the input or a failed check, 2 wrong usage.)";

bool is_operand(const Parameter& parameter) { return !parameter.name.starts_with('-'); }
bool is_flag(const Parameter& parameter) {
  return !is_operand(parameter) && parameter.value_name.empty();
}

void declare(CLI::App& app, const Parameter& parameter) {
  if (is_flag(parameter)) {
    app.add_flag(parameter.name, parameter.help)->disable_flag_override();
    return;
  }
  CLI::Option* option = app.add_option(parameter.name, CLI::callback_t(), parameter.help);
  option->type_name(parameter.value_name)->required(parameter.required);
  if (!parameter.variable.empty()) option->envname(parameter.variable);
  if (parameter.repeated) option->take_all();
  if (parameter.repeated && is_operand(parameter)) option->expected(1, -1)->allow_extra_args();
  if (!parameter.choices.empty()) option->check(CLI::IsMember(parameter.choices));
}

// The `plugin` of `plugin new`. Its summary lists its commands.
CLI::App& group_for(CLI::App& app, const std::string& name, const std::string& member) {
  for (CLI::App* group : app.get_subcommands({})) {
    if (group->get_name() != name) continue;
    return *group->description(group->get_description() + ", " + member);
  }
  return *app.add_subcommand(name, "Commands: " + member)->require_subcommand(1);
}

CLI::App& declare(CLI::App& app, const Command& command) {
  const size_t space = command.name.find(' ');
  const std::string last = command.name.substr(space + 1);
  CLI::App& parent =
      space == std::string::npos ? app : group_for(app, command.name.substr(0, space), last);
  CLI::App& declared = *parent.add_subcommand(last, command.summary);
  for (const Parameter& parameter : command.parameters) declare(declared, parameter);
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  return *declared.footer(footer);
}

Arguments arguments_of(const CLI::App& app, const Command& command) {
  Arguments arguments;
  for (const Parameter& parameter : command.parameters) {
    const CLI::Option& option = *app.get_option(parameter.name);
    if (option.count() == 0) continue;
    arguments.given[parameter.name] =
        is_flag(parameter) ? std::vector<std::string>() : option.results();
  }
  return arguments;
}

std::string explain(const CLI::App& app, const CLI::ParseError& error,
                    const std::vector<std::string>& words) {
  if (!app.get_subcommands().empty()) {
    return std::string(error.what()) + "\nTry 'hlod " + app.get_subcommands()[0]->get_name() +
           " --help'.";
  }
  if (words.empty()) return "a command is required\nTry 'hlod --help'.";
  Suggester suggester(words[0]);
  for (const CLI::App* command : app.get_subcommands({})) suggester.consider(command->get_name());
  return "unknown command '" + words[0] + "'" + suggester.hint() + "\nTry 'hlod --help'.";
}

}  // namespace

Invocation parse_command_line(const std::vector<Command>& commands,
                              const std::vector<std::string>& words) {
  CLI::App app("An incremental compiler daemon for XLA's HLO.", "hlod");
  app.require_subcommand(1);
  app.set_version_flag("--version", "hlod " + std::string(version()));
  std::vector<const CLI::App*> declared;
  declared.reserve(commands.size());
  for (const Command& command : commands) declared.push_back(&declare(app, command));
  app.footer(kFooter);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.message = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.message = std::string(version.what()) + "\n"};
  } catch (const CLI::ParseError& error) {
    throw UsageError(explain(app, error, words));
  }
  const auto chosen = std::ranges::find_if(declared, &CLI::App::parsed);
  const Command& command = commands.at(chosen - declared.begin());
  return {.command = &command, .arguments = arguments_of(**chosen, command)};
}

}  // namespace hlod
