#include "daemon/reports/listing.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include "support/unicode.h"

namespace hlod {
namespace {

// Every rule is under `.hlod`, so that a notebook can show the page among its own.
constexpr const char* kListingStyle = R"css(
.hlod { font: 14px system-ui, sans-serif; }
.hlod h1 { font-size: 20px; }
.hlod h2 { font-size: 14px; margin: 16px 0 4px; }
.hlod table { border-collapse: collapse; }
.hlod td { padding: 3px 10px; text-align: left; vertical-align: top; overflow-wrap: anywhere;
           border-top: 1px solid #8884; }
.hlod td:first-child { text-align: right; white-space: nowrap; min-width: 10ch; }
.hlod td:has(code) { width: 35%; }
.hlod td:nth-child(3) code { background: #f443; }
.hlod td:nth-child(4) code { background: #4c43; }
.hlod td div { opacity: 0.7; }
)css";

std::string on_one_line(const std::string& text) {
  return absl::StrReplaceAll(printable(text), {{"\n", "\\n"}, {"\r", "\\r"}});
}

std::string element(const char* tag, const std::string& text) {
  const std::string escaped =
      absl::StrReplaceAll(on_one_line(text), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
  return absl::StrCat("<", tag, ">", escaped, "</", tag, ">");
}

}  // namespace

std::string listing_text(const Listing& listing) {
  std::string out;
  for (const Section& section : listing) {
    absl::StrAppend(&out, out.empty() ? "" : "\n", on_one_line(section.heading), "\n");
    for (const Section::Row& row : section.rows) {
      absl::StrAppendFormat(&out, "%12s  %s\n", row.figure, on_one_line(row.text));
      for (const std::string& note : row.notes) {
        if (!note.empty()) absl::StrAppendFormat(&out, "%14s%s\n", "", on_one_line(note));
      }
    }
  }
  return out;
}

std::string listing_page(const std::string& title, const Listing& listing) {
  std::string out = absl::StrCat("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
                                 "<meta name=\"color-scheme\" content=\"light dark\">\n",
                                 element("title", title), "\n<style>", kListingStyle,
                                 "</style>\n<div class=\"hlod\">\n", element("h1", title), "\n");
  for (const Section& section : listing) {
    absl::StrAppend(&out, element("h2", section.heading), "\n<table>\n");
    for (const Section::Row& row : section.rows) {
      absl::StrAppend(&out, "<tr>", element("td", row.figure), "<td>", element("span", row.text));
      for (const std::string& note : row.notes) {
        if (!note.empty()) out += element("div", note);
      }
      out += "</td>";
      for (const std::string& side : row.sides) out += "<td>" + element("code", side) + "</td>";
      out += "</tr>\n";
    }
    out += "</table>\n";
  }
  return out + "</div>\n</html>\n";
}

std::string json_for_script(const Json& json) {
  return absl::StrReplaceAll(json.dump(), {{"<", "\\u003c"}});
}

}  // namespace hlod
