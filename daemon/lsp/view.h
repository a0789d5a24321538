// A document as a request sees it.
#pragma once

#include <string>
#include <vector>

#include "daemon/methods/positions.h"
#include "daemon/server/method.h"

namespace hlod {

inline bool touch(Span a, Span b) { return a.begin <= b.end && b.begin <= a.end; }

// One module of a document. Offsets and spans are the module's own, and JSON is the file's.
class View {
 public:
  View(OpenDocument& document, Unit& unit, Encoding encoding)
      : uri_(document.uri()), unit_(unit), positions_(document.file(), encoding) {}

  const std::string& uri() const { return uri_; }
  Unit& unit() const { return unit_; }
  const Document& document() const { return unit_.document(); }
  const Module& module() const { return unit_.module(); }

  LineColumn line_and_character(size_t offset) const {
    return positions_.line_and_character(unit_.offset() + offset);
  }
  Json position(size_t offset) const { return positions_.position(unit_.offset() + offset); }
  Json range(Span span) const { return positions_.range(unit_.in_file(span)); }
  Json location(Span span) const { return positions_.location(uri_, unit_.in_file(span)); }

 private:
  const std::string& uri_;
  Unit& unit_;
  Positions positions_;
};

struct Caret : View {
  size_t offset = 0;
};
Caret caret_at(OpenDocument& document, const Client& client, Field position);
Caret caret_of(Call& call);  // At the request's `position`.

struct Excerpt : View {
  Span span;
};
// The part of each module that a range touches. The range may run past the end of the text.
std::vector<Excerpt> excerpts_in(OpenDocument& document, const Client& client, Field range);
// Those that touch the excerpt. For a long one, the call goes to the background.
std::vector<LocatedStatement> statements_of(Call& call, const Excerpt& excerpt);

std::vector<View> views_of(OpenDocument& document, const Client& client);

// A WorkspaceEdit. Where the client can, it refuses it if the text has changed since.
Json workspace_edit(OpenDocument& document, Client& client, const std::vector<TextEdit>& edits);

}  // namespace hlod
