#include "daemon/reports/gates.h"

#include <absl/strings/str_cat.h>

#include <map>
#include <memory>
#include <string_view>
#include <utility>

namespace hlod {
namespace {

constexpr size_t kMostNamedParts = 5;

// The largest parts that account for more than they did.
std::string what_grew(const Gate& gate, const Measurement& now, const Measurement& before) {
  std::map<std::string, double> allowance;
  for (const Measurement::Part& part : before.parts) {
    allowance[part.identity] += static_cast<double>(part.amount);
  }
  Section section;
  for (const Measurement::Part& part : now.parts) {
    if ((allowance[part.identity] -= static_cast<double>(part.amount)) >= 0) continue;
    section.rows.push_back({amount_text(part.amount, gate.quantity), part.description});
    if (section.rows.size() == kMostNamedParts) break;
  }
  std::string text = listing_text({section});
  text.pop_back();
  return text;
}

std::string cannot_check(const Gate& gate, const std::string& reason) {
  return absl::StrCat("cannot check ", gate.label, ": ", reason);
}

std::optional<std::string> doubt_about(const Gate& gate, const Measurement& now) {
  if (!now.doubt.empty()) return cannot_check(gate, now.doubt);
  if (now.amount >= kMostBytes) return cannot_check(gate, "the total is too large to count");
  return std::nullopt;
}

std::optional<std::string> limit_failure(const Gate& gate, const Measurement& now, int64_t most) {
  if (auto doubt = doubt_about(gate, now)) return doubt;
  if (now.amount > most) {
    return absl::StrCat("over the limit of ", exact_amount_text(most, gate.quantity), ": ",
                        gate.label, ", at ", exact_amount_text(now.amount, gate.quantity),
                        what_grew(gate, now, {}));
  }
  if (!now.unknown_loop.empty()) {
    return cannot_check(gate, "the trip count of the loop " + now.unknown_loop +
                                  " is unknown; give --assume-trips N");
  }
  if (!now.omission.empty()) return cannot_check(gate, now.omission);
  return std::nullopt;
}

const char* source_description(const Measurement& measurement) {
  return measurement.source == "xla" ? "XLA's figures" : "an estimate";
}

// What is inside loops of unknown length and what is outside are compared apart. If neither has
// grown, the total has not, however long the loops run.
std::optional<std::string> growth(const Gate& gate, const Measurement& now,
                                  const Measurement& before) {
  if (auto doubt = doubt_about(gate, now)) return doubt;
  if (now.source != before.source) {
    return cannot_check(gate, absl::StrCat("the baseline has ", source_description(before),
                                           ", and this report has ", source_description(now)));
  }
  const auto grew = [&](const char* share, int64_t from, int64_t to) {
    return absl::StrCat(gate.label, share, " grew from ", exact_amount_text(from, gate.quantity),
                        " to ", exact_amount_text(to, gate.quantity), what_grew(gate, now, before));
  };
  if (now.amount > before.amount) return grew("", before.amount, now.amount);
  if (now.in_unknown_loops > before.in_unknown_loops) {
    return grew(" in each iteration of loops of unknown length", before.in_unknown_loops,
                now.in_unknown_loops);
  }
  const auto outside = [](const Measurement& total) {
    return total.amount - total.in_unknown_loops;
  };
  if (outside(now) > outside(before)) {
    return grew(" outside loops of unknown length", outside(before), outside(now));
  }
  return std::nullopt;
}

// TensorFlow and PyTorch/XLA end a module's name in a number that changes with its size.
std::string_view without_id(std::string_view name) {
  const size_t dot = name.find_last_not_of("0123456789");
  return dot != std::string_view::npos && name[dot] == '.' ? name.substr(0, dot) : name;
}

}  // namespace

std::vector<Parameter> limit_options() {
  std::vector<Parameter> options;
  for (const ReportKind& kind : all_reports()) {
    for (const Gate& gate : kind.gates) {
      if (gate.option.empty()) continue;
      options.push_back({.name = gate.option,
                         .value_name = gate.quantity == Quantity::kBytes ? "SIZE" : "COUNT",
                         .help = gate.help});
    }
  }
  return options;
}

Gates::Gates(const ReportKind& kind, ReportOptions options, std::optional<Baseline> baseline)
    : kind_(kind), options_(std::move(options)), baseline_(std::move(baseline)) {
  for (const ReportKind& other : all_reports()) {
    for (const Gate& gate : other.gates) {
      if (!options_.arguments.has(gate.option)) continue;
      const auto most = parse_amount(options_.arguments.value(gate.option), gate.quantity);
      if (!most) {
        throw UsageError(gate.option + (gate.quantity == Quantity::kBytes
                                            ? " takes a size such as 4096, 200MB or 1.5GiB"
                                            : " takes a count such as 4096, 2e12 or 1.5T"));
      }
      limits_.push_back({&other, &gate, *most});
    }
  }
}

std::vector<Impact> Gates::impacts() const {
  std::vector<Impact> impacts = kind_.depends_on;
  for (const Limit& limit : limits_) {
    impacts.insert(impacts.end(), limit.kind->depends_on.begin(), limit.kind->depends_on.end());
  }
  return impacts;
}

std::vector<std::string> Gates::failures(const Report& report, Subject& subject) const {
  std::vector<std::string> failures;
  if (baseline_) failures = baseline_failures(*baseline_, report, subject);
  for (const auto& [kind, gate, most] : limits_) {
    const auto other = kind->name == kind_.name ? nullptr : kind->make(*kind, subject, options_);
    const Measurement now = (other ? *other : report).measure(gate->field);
    if (auto failure = limit_failure(*gate, now, most)) failures.push_back(std::move(*failure));
  }
  return failures;
}

std::vector<std::string> Gates::baseline_failures(const Baseline& baseline, const Report& report,
                                                  Subject& subject) const {
  const std::string& name = subject.module().header().name;
  if (without_id(name) != without_id(baseline.module)) {
    return {absl::StrCat("the baseline is of the module '", baseline.module, "', and this is '",
                         name, "'")};
  }
  // Both sides must count loops alike.
  std::unique_ptr<Report> recounted;
  if (options_.assumed_trips != baseline.assumed_trips) {
    ReportOptions options = options_;
    options.assumed_trips = baseline.assumed_trips;
    recounted = kind_.make(kind_, subject, options);
  }
  std::vector<std::string> failures;
  for (const auto& [gate, before] : baseline.totals) {
    const Measurement now = (recounted ? *recounted : report).measure(gate.field);
    if (auto failure = growth(gate, now, before)) failures.push_back(std::move(*failure));
  }
  return failures;
}

}  // namespace hlod
