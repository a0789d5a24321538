#include "daemon/reports/listing.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>

#include "daemon/reports/byte_sizes.h"

namespace hlod {
namespace {

std::string size_of(Field bytes) { return size_text(bytes.integer()); }

std::string place_text(Field described) {
  return absl::StrCat(described["name"].string(), " (line ", described["line"].integer(), ")");
}

// A name from the module could otherwise steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

void append_rest(std::string& out, const std::vector<Field>& rows, size_t top, const char* key) {
  if (rows.size() <= top) return;
  int64_t bytes = 0;
  for (size_t i = top; i < rows.size(); ++i) {
    bytes = std::min(bytes + rows[i][key].integer(), INT64_MAX / 2);
  }
  absl::StrAppendFormat(&out, "%12s  in %d more; --top shows them\n", size_text(bytes),
                        rows.size() - top);
}

void append_peak(std::string& out, Field report, size_t top) {
  const Field peak = report["peak"];
  absl::StrAppend(&out, "\nPeak: ", size_of(report["peak_bytes"]), " alive at ", place_text(peak),
                  " in ", peak["computation"].string(), ", step ", peak["step"].integer(), " of ",
                  report["steps"].integer(), "\n");
  const std::vector<Field> buffers = peak["buffers"].items();
  for (size_t i = 0; i < std::min(top, buffers.size()); ++i) {
    const Field buffer = buffers[i];
    absl::StrAppendFormat(&out, "%12s  %s  %s  line %d, %s %d at offset %d\n",
                          size_of(buffer["bytes"]), buffer["value"].string(),
                          buffer["shape"].string(), buffer["line"].integer(),
                          buffer["kind"].string() + " allocation", buffer["allocation"].integer(),
                          buffer["offset"].integer());
    if (const std::string origin = origin_text(buffer); !origin.empty()) {
      absl::StrAppendFormat(&out, "%14s%s\n", "", origin);
    }
  }
  append_rest(out, buffers, top, "bytes");
}

}  // namespace

std::string origin_text(Field described) {
  std::string text = described["op_name"] ? described["op_name"].string() : "";
  if (const Field source = described["source"]) {
    absl::StrAppend(&text, text.empty() ? "" : "  ", source["file"].string(), ":",
                    source["line"].integer());
  }
  return printable(text);
}

std::string memory_text(Field report, size_t top) {
  std::string out = report["source"].string() == "xla"
                        ? "Memory, from XLA's buffer assignment\n"
                        : "Memory, as an estimate; XLA's buffer assignment would give its own\n";
  const auto row = [&](const char* label, const char* key, const std::string& note = "") {
    absl::StrAppendFormat(&out, "%12s  %s (%d bytes)%s\n", size_of(report[key]), label,
                          report[key].integer(), note);
  };
  row("temporaries", "temporary_bytes",
      "; their live ranges need at least " + size_of(report["lower_bound_bytes"]));
  row("arguments", "argument_bytes");
  row("outputs", "output_bytes",
      "; " + size_of(report["aliased_bytes"]) + " of them in donated arguments");
  row("constants", "constant_bytes");
  row("in all", "total_bytes");
  if (report["peak"]) append_peak(out, report, top);
  const std::vector<Field> unused = report["unused_donations"].items();
  if (!unused.empty()) out += "\nDonated but unused:\n";
  for (const Field donation : unused) {
    absl::StrAppend(&out, "  ", place_text(donation), " ", donation["shape"].string(), ": ",
                    donation["explanation"].string(), "\n");
  }
  return out;
}

std::string copies_text(Field report, size_t top) {
  const std::vector<Field> copies = report["copies"].items();
  if (copies.empty()) return "No copies.\n";
  std::string out =
      absl::StrCat(copies.size(), copies.size() == 1 ? " copy moves " : " copies move ",
                   size_of(report["copy_bytes"]), "\n");
  for (size_t i = 0; i < std::min(top, copies.size()); ++i) {
    const Field copy = copies[i];
    absl::StrAppendFormat(&out, "%12s  %s%s  %s of %s", size_of(copy["total_bytes"]),
                          copy["in_module"].boolean() ? "" : "needed at ", place_text(copy),
                          copy["shape"].string(), copy["value"].string());
    if (copy["executions"].integer() != 1) {
      absl::StrAppend(&out, ", ", copy["executions"].integer(), " times");
    }
    if (!copy["executions_known"].boolean()) out += ", per iteration of a loop of unknown length";
    absl::StrAppendFormat(&out, "\n%14s%s\n", "", copy["explanation"].string());
    if (const std::string origin = origin_text(copy); !origin.empty()) {
      absl::StrAppendFormat(&out, "%14s%s\n", "", origin);
    }
  }
  append_rest(out, copies, top, "total_bytes");
  return out;
}

}  // namespace hlod
