#pragma once

#include <vector>

#include "daemon/workspace/hlo_file.h"

namespace hlod {

struct CheckOptions {
  bool verify = true;  // Otherwise only the parser's diagnostics.
  bool layout_sensitive = false;
  bool strict = false;  // Unknown opcodes and attributes are errors.
};

// In the order of the text, with the file's offsets. Past limits::kDiagnostics in a module, the
// most severe are kept and a last one says how many are not.
std::vector<Diagnostic> diagnostics_of(HloFile& file, CheckOptions options = {});
// Of one module, with its own offsets.
std::vector<Diagnostic> diagnostics_of(Unit& unit, CheckOptions options = {});

// The verifier's, and if that finds no error, those of the marks that put operations in place.
std::vector<Fault> faults_of(Unit& unit, VerifierOptions options = {});

bool has_errors(const std::vector<Diagnostic>& diagnostics);

}  // namespace hlod
