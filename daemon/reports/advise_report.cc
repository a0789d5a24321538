// `hlod advise`: what to change, largest saving first.
#include <absl/strings/str_cat.h>

#include <array>
#include <utility>
#include <vector>

#include "daemon/reports/advice/advice.h"
#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/report.h"

namespace hlod {
namespace {

const char* name_of(Advice::Saving saving) {
  constexpr std::array kNames = {"memory", "copying", "sending", "program size"};
  return kNames[saving];
}

class AdviseReport final : public Report {
 public:
  using Report::Report;

  Listing listing() const override {
    if (advice_.empty()) return {{"No advice."}};
    Section section{"What to change, and what that saves"};
    for (const Advice& advice : advice_) {
      if (section.rows.size() == options().top) {
        section.rows.push_back(
            {"", absl::StrCat(advice_.size() - options().top, " more; --top shows them")});
        break;
      }
      Section::Row& row = section.rows.emplace_back(
          Section::Row{size_text(advice.saves_bytes),
                       absl::StrCat("of ", name_of(advice.saving), ": ", advice.summary),
                       {advice.text}});
      if (!advice.instruction) continue;
      const Site site = subject().site_of(advice.instruction);
      row.text += ", at " + site.text();
      for (std::string& note : subject().notes_on(site)) row.notes.push_back(std::move(note));
    }
    return {section};
  }

  std::string warning() const override { return subject().plan().rejection; }

 private:
  void add_fields(Json& json) const override {
    Json::Array all;
    for (const Advice& advice : advice_) {
      all.emplace_back(advice.instruction ? subject().site_of(advice.instruction).json() : Json())
          .set("kind", advice.kind)
          .set("text", advice.text)
          .set("saves_bytes", advice.saves_bytes)
          .set("saves", name_of(advice.saving));
    }
    json.set("advice", std::move(all));
  }

  const std::vector<Advice> advice_ = advice_for(subject(), options().assumed_trips);
};

}  // namespace

ReportKind advise_report() {
  return {.name = "advise",
          .summary = "Say what to change in the JAX program, and what that saves",
          .examples = {"hlod advise model.hlo", "hlod advise model.hlo --json"},
          .runs_passes = true,
          .make = make_report<AdviseReport>};
}

}  // namespace hlod
