#include "daemon/reports/options.h"

#include <utility>

namespace hlod {

std::vector<Parameter> common_report_options() {
  return {{.name = "--top", .value_name = "N", .help = "List this many rows (default 20)"},
          {.name = "--assume-trips",
           .value_name = "N",
           .help = "The trip count of each loop of unknown length"}};
}

ReportOptions::ReportOptions(Arguments given) : arguments(std::move(given)) {
  top = arguments.number("--top").value_or(top);
  by = arguments.value("--by");
  assumed_trips = arguments.number("--assume-trips");
}

}  // namespace hlod
