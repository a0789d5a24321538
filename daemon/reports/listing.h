// A report as people read it, apart from whether that is on a terminal or on a page.
#pragma once

#include <absl/strings/str_cat.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/memory/plan.h"
#include "daemon/reports/amounts.h"
#include "protocol/json.h"

namespace hlod {

struct Section {
  struct Row {
    std::string figure;  // In a column of its own: "1.50 MiB".
    std::string text;
    std::vector<std::string> notes;  // Below the text. Empty ones are left out.
    std::vector<std::string> sides;  // Code that a page shows in columns beside the text.
  };

  std::string heading;
  std::vector<Row> rows;
};
using Listing = std::vector<Section>;

// Rows for the first `top` of some items, and one for all the others. `describe` gives a row
// without its figure.
template <typename Item>
std::vector<Section::Row> top_rows(const std::vector<Item>& items, size_t top, Quantity quantity,
                                   auto amount_of, auto describe) {
  std::vector<Section::Row> rows;
  int64_t rest = 0;
  for (const Item& item : items) {
    if (rows.size() < top) {
      rows.push_back(describe(item));
      rows.back().figure = amount_text(amount_of(item), quantity);
    } else {
      rest = add_bytes(rest, amount_of(item));
    }
  }
  if (items.size() > top) {
    rows.push_back({amount_text(rest, quantity),
                    absl::StrCat("in ", items.size() - top, " more; --top shows them")});
  }
  return rows;
}

// In both, whatever a module says stays text.
std::string listing_text(const Listing& listing);
std::string listing_page(const std::string& title, const Listing& listing);
// Without `<`, so that nothing in it can end the script element of a page.
std::string json_for_script(const Json& json);

}  // namespace hlod
