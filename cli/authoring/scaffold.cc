// What `hlod plugin new` writes.
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/authoring/project.h"
#include "ir/syntax/cursor.h"
#include "plugins/host/pass_table.h"
#include "support/io/files.h"
#include "support/io/paths.h"

namespace hlod {
namespace {

constexpr const char* kSource = R"file(#include <hlod/hlod.h>

using namespace hlod::sdk;

namespace {

// Returns what is to replace `root`, or nothing.
Instruction simplify(Instruction root) {
  Instruction x, y;
  if (match(root, m::subtract(&x, m::negate(&y)))) return Builder(root).add(x, y);
  return {};
}

void run(Module module) { rewrite(module, "simplify", simplify); }

}  // namespace

// A pure pass reads no file, clock or environment variable, so hlod may cache its results.
HLOD_PLUGIN({.name = "@NAME@", .description = "x - (-y) becomes x + y", .run = run, .is_pure = true})
)file";

constexpr const char* kSample = R"file(HloModule sample

ENTRY main {
  a = f32[4] parameter(0)
  b = f32[4] parameter(1)
  minus_b = f32[4] negate(b)
  difference = f32[4] subtract(a, minus_b)
  size = f32[4] abs(difference)
  ROOT square = f32[4] multiply(size, size)
}
)file";

constexpr const char* kExpected =
    R"file(HloModule sample, entry_computation_layout={(f32[4]{0}, f32[4]{0})->f32[4]{0}}

ENTRY %main (a: f32[4], b: f32[4]) -> f32[4] {
  %a = f32[4]{0} parameter(0)
  %b = f32[4]{0} parameter(1)
  %add = f32[4]{0} add(%a, %b)
  %size = f32[4]{0} abs(%add)
  ROOT %square = f32[4]{0} multiply(%size, %size)
}

)file";

constexpr const char* kTest = R"file(#!/bin/sh
# Runs the pass on sample.hlo, checks that the results stay the same, and compares the module with
# expected.hlo. With --update, it accepts the module as the new expected.hlo.
set -eu
cd "$(dirname "$0")"
library=$("${HLOD:-hlod}" plugin build .)
"${HLOD:-hlod}" opt sample.hlo --plugin "$library" --passes=@NAME@ --validate -o build/actual.hlo
if [ "${1:-}" = --update ]; then cp build/actual.hlo expected.hlo; fi
diff -u expected.hlo build/actual.hlo
echo passed
)file";

constexpr const char* kCMakeLists = R"file(cmake_minimum_required(VERSION 3.22)
project(@NAME@ LANGUAGES CXX)

find_package(hlod REQUIRED)
hlod_add_plugin(@NAME@ @NAME@.cc)
)file";

constexpr std::array<std::pair<const char*, const char*>, 7> kFiles = {{
    {"@NAME@.cc", kSource},
    {"sample.hlo", kSample},
    {"expected.hlo", kExpected},
    {"test.sh", kTest},
    {"CMakeLists.txt", kCMakeLists},
    {"compile_flags.txt", "-std=c++20\n-I@PREFIX@/include\n"},  // For clangd.
    {".gitignore", "/build/\n"},
}};

void check_pass_name(const std::string& name) {
  if (!is_name(name)) {
    throw Error("the folder names the pass, and '" + name +
                "' cannot: start with a letter, and use letters, digits, '-', '_' and '.'");
  }
  for (const PassRef& pass : PassTable::bundled().passes()) {
    if (pass.info->name == name || pass.info->alias == name)
      throw Error("hlod already has a pass named '" + name + "'");
  }
}

}  // namespace

void Project::scaffold() const {
  namespace fs = std::filesystem;
  check_pass_name(name_);
  const std::string prefix = installation_prefix();
  const auto filled = [&](const char* text) {
    return absl::StrReplaceAll(text, {{"@NAME@", name_}, {"@PREFIX@", prefix}});
  };
  const auto path_of = [&](const char* file) { return folder_ + "/" + filled(file); };
  for (const auto& [file, text] : kFiles) {
    if (fs::exists(path_of(file))) throw Error(path_of(file) + " already exists");
  }
  fs::create_directories(folder_);
  for (const auto& [file, text] : kFiles) write_file(path_of(file), filled(text));
  fs::permissions(path_of("test.sh"), fs::perms::owner_exec, fs::perm_options::add);
}

}  // namespace hlod
