// `a,b{option=value},fixed-point(c,d)`
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/host/pass_table.h"

namespace hlod {

struct Step;
using Pipeline = std::vector<Step>;

// A pass, or else a pipeline to repeat until it changes nothing.
struct Step {
  PassRef pass;
  std::map<std::string, std::string, std::less<>> options;  // All that the pass declares.
  Pipeline repeated;

  // Of a pass: its name, and the options that are not at their defaults.
  std::string text() const;
};

// Every pass in it, in order.
std::vector<PassRef> passes_in(const Pipeline& pipeline);

// Throws Error for bad syntax, and for an unknown pass, option or rule with the nearest name.
Pipeline parse_pipeline(std::string_view text, const PassTable& table);

}  // namespace hlod
