// Finds the module in the messages that XLA wraps around it.
#pragma once

#include <string_view>

namespace hlod {

// Whether the bytes start as a protobuf does, and as no text does.
bool looks_like_proto(std::string_view bytes);
// Whether they start as one of the messages below. XLA also dumps other protobufs.
bool starts_as_module_proto(std::string_view bytes);

struct ProtoParts {
  std::string_view module;             // An HloModuleProto.
  std::string_view buffer_assignment;  // Empty if there is none.
};

// Of an HloModuleProto, an HloProto or an HloSnapshot. Throws Error if it is cut off or none of
// them.
ProtoParts unwrap_proto(std::string_view bytes);

}  // namespace hlod
