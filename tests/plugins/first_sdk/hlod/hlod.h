// What most passes need. For dataflow and buffers, add hlod/analyses.h.
#pragma once

#include "hlod/builder.h"  // IWYU pragma: export
#include "hlod/match.h"    // IWYU pragma: export
#include "hlod/module.h"   // IWYU pragma: export
#include "hlod/plugin.h"   // IWYU pragma: export
#include "hlod/rewrite.h"  // IWYU pragma: export
