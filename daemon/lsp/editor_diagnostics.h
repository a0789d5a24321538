#pragma once

#include <string>

#include "daemon/methods/positions.h"
#include "daemon/server/client.h"

namespace hlod {

// Writes a document's diagnostics with only the members that its editor knows.
class EditorDiagnostics {
 public:
  EditorDiagnostics(OpenDocument& document, Client& client);

  Json json(Diagnostic diagnostic) const;  // With the file's offsets.

 private:
  const std::string& uri_;
  Positions positions_;
  bool has_related_, has_tags_;
};

}  // namespace hlod
