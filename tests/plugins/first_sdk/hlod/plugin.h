// Declares a plugin's passes.
//
//   HLOD_PLUGIN({.name = "my-pass", .description = "What it does", .run = run})
#pragma once

#include <exception>

#include "hlod/module.h"

namespace hlod::sdk {

using Option = hlod_option;  // {name, type, default as text, description}
using Rule = hlod_rule;      // {name, description}

inline constexpr int32_t kFlagOption = HLOD_OPTION_FLAG;
inline constexpr int32_t kIntegerOption = HLOD_OPTION_INTEGER;
inline constexpr int32_t kRealOption = HLOD_OPTION_REAL;
inline constexpr int32_t kTextOption = HLOD_OPTION_TEXT;

struct Pass {
  const char* name = nullptr;
  const char* description = "";
  // Runs may overlap on different modules, so keep no state outside the call.
  void (*run)(Module module) = nullptr;
  std::vector<Option> options = {};
  // Declared rules are listed for the user, who can turn them off with `disable=a+b`: ask
  // Module::rule_enabled.
  std::vector<Rule> rules = {};
  const char* alias = nullptr;
};

namespace detail {

// No exception may cross the boundary.
inline void run_pass(hlod_run* run, const void* pass) {
  try {
    static_cast<const Pass*>(pass)->run(Module(run));
  } catch (const RunFailed&) {
    return;
  } catch (const char* misuse) {
    run->api->fail(run, raw(misuse));
  } catch (const std::exception& error) {
    run->api->fail(run, raw(std::string("threw an exception: ").append(error.what())));
  } catch (...) {
    run->api->fail(run, raw("threw an exception"));
  }
}

template <size_t kCount>
const hlod_plugin* describe(const Pass (&passes)[kCount]) {
  static hlod_pass raw_passes[kCount];
  static const hlod_pass* pointers[kCount];
  for (size_t i = 0; i < kCount; ++i) {
    const Pass& pass = passes[i];
    raw_passes[i] = {
        sizeof(hlod_pass),   pass.name,           pass.description,  run_pass,          &pass,
        pass.options.data(), pass.options.size(), pass.rules.data(), pass.rules.size(), pass.alias};
    pointers[i] = &raw_passes[i];
  }
  static const hlod_plugin plugin = {
      sizeof(hlod_plugin), HLOD_ABI_VERSION,  sizeof(hlod_api), pointers, kCount,
      kOpcodeNames,        kElementTypeNames, kAttributeNames};
  return &plugin;
}

}  // namespace detail
}  // namespace hlod::sdk

// Once per library, outside any namespace, with one or more Pass values.
#define HLOD_PLUGIN(...)                                                            \
  extern "C" const hlod_plugin* hlod_plugin_entry(void) {                           \
    static const ::hlod::sdk::Pass passes[] = {__VA_ARGS__};                        \
    static const hlod_plugin* const plugin = ::hlod::sdk::detail::describe(passes); \
    return plugin;                                                                  \
  }
