#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cli/driver/process_environment.h"
#include "cli/driver/run.h"
#include "plugins/host/isolation/channel.h"
#include "plugins/host/isolation/worker_main.h"
#include "support/huge_pages.h"

int main(int argc, char** argv) {
  // A closed pipe or a file over its quota is an error to report, not a reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (argc == 2 && argv[1] == hlod::kWorkerArgument) hlod::be_plugin_worker();
  // The number of a closed standard stream would go to our next file or socket. This stand-in can
  // be neither read nor written.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_PATH);
  }
  hlod::tune_heap();
  hlod::ProcessEnvironment environment;
  // Unlike a return, this leaves the environment and its million instructions to the system.
  std::exit(hlod::run_command_line({argv + 1, argv + argc}, environment));
}
