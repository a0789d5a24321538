#pragma once

namespace hlod {

// The whole life of `hlod --plugin-worker`: it keeps a replica of one module, and forks for each
// request, so that it never runs a plugin's code itself. It ends when the daemon hangs up.
[[noreturn]] void be_plugin_worker();

}  // namespace hlod
