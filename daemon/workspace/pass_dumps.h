// The files in which XLA dumps a module after each pass, as their names tell.
#pragma once

#include <string>
#include <vector>

namespace hlod {

struct PassDump {
  std::string file;
  // What made it from the dump before. Empty for the module that XLA was given.
  std::string pass;
};

struct DumpedModule {
  std::string name;             // "module_0007.jit_step"
  std::vector<PassDump> dumps;  // In the order of the compile.
  bool has_passes = false;      // Besides the dumps before and after all of them.
};

// `files` are names within one folder. Those that XLA did not choose are left out.
std::vector<DumpedModule> dumped_modules(const std::vector<std::string>& files);

// A key for each file, by which it is paired with its like in another dump. It has the module's
// name and the stage, but none of the numbers that vary from run to run.
std::vector<std::string> stage_keys(const std::vector<std::string>& files);

}  // namespace hlod
