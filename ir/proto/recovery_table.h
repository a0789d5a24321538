// `origin_recovery_table`, whose entries hold whole modules: in text, as strings.
#pragma once

#include <string>
#include <string_view>

#include "ir/proto/module_writer.h"
#include "ir/proto/wire.h"

namespace hlod::proto {

inline constexpr std::string_view kRecoveryTableKey = "origin_recovery_table";

std::string recovery_table_text(Message table);
MessageWriter encode_recovery_table(std::string_view text, const TextEncoder& encode_text);

}  // namespace hlod::proto
