#pragma once

#include <span>

#include "ir/core/transaction.h"

namespace hlod {

// False if the latest entries of a log have left the module as it was, as when a pass builds
// something only to discard it, or takes an edit back.
bool has_net_effect(const Module& module, std::span<const Transaction::Entry> log);

}  // namespace hlod
