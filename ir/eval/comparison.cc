#include "ir/eval/comparison.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "ir/syntax/literal_text.h"

namespace hlod {
namespace {

using Difference = std::optional<std::string>;

std::string position_text(const Shape& shape, int64_t i) {
  Ints index(shape.rank());
  for (int64_t d = shape.rank(); d-- > 0; i /= shape.dimension(d))
    index[d] = i % shape.dimension(d);
  return index.empty() ? "" : absl::StrCat("[", absl::StrJoin(index, ","), "]");
}

bool is_same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

// The error of a small element may come from the large ones that cancelled in it.
double typical_magnitude(const Literal& array) {
  double largest = 1;
  for (int64_t i = 0; i < array.shape().element_count(); ++i) {
    const double magnitude = std::abs(array.complex(i));
    if (std::isfinite(magnitude)) largest = std::max(largest, magnitude);
  }
  return largest / 10;
}

std::optional<int64_t> first_difference(const Literal& before, const Literal& after,
                                        double tolerance) {
  if (std::ranges::equal(before.bytes(), after.bytes())) return std::nullopt;
  const bool is_inexact = is_float(component_type(before.shape().type()));
  const double typical = is_inexact && tolerance > 0 ? typical_magnitude(before) : 0;
  const auto agrees = [&](int64_t i) {
    if (!is_inexact) return before.integer(i) == after.integer(i);
    const std::complex<double> a = before.complex(i), b = after.complex(i);
    if (tolerance == 0) return is_same(a.real(), b.real()) && is_same(a.imag(), b.imag());
    return !std::isfinite(std::abs(a)) || std::abs(a - b) <= tolerance * (std::abs(a) + typical);
  };
  for (int64_t i = 0; i < before.shape().element_count(); ++i) {
    if (!agrees(i)) return i;
  }
  return std::nullopt;
}

Difference compare_elements(const std::string& what, const Literal& before, const Literal& after,
                            double tolerance, ShapeIndex& index) {
  for (int64_t i = 0; i < before.shape().tuple_size(); ++i) {
    index.push_back(i);
    if (Difference found =
            compare_elements(what, before.elements()[i], after.elements()[i], tolerance, index))
      return found;
    index.pop_back();
  }
  const std::optional<int64_t> at = first_difference(before, after, tolerance);
  if (!at) return std::nullopt;
  const std::string position =
      (index.empty() ? "" : index_text(index)) + position_text(before.shape(), *at);
  std::string text = absl::StrCat(what, position.empty() ? "" : " at ", position, " was ");
  append_element(text, before, *at);
  text += " and is now ";
  append_element(text, after, *at);
  return text;
}

}  // namespace

std::optional<std::string> describe_difference(const std::string& what, const Literal& before,
                                               const Literal& after, double tolerance) {
  if (!equal_ignoring_layout(before.shape(), after.shape())) {
    return absl::StrCat(what, " was ", before.shape().text_without_layout(), " and is now ",
                        after.shape().text_without_layout());
  }
  ShapeIndex index;
  return compare_elements(what, before, after, tolerance, index);
}

std::optional<std::string> describe_difference(std::span<const Effect> before,
                                               std::span<const Effect> after, double tolerance) {
  std::map<std::string, std::array<std::vector<const Literal*>, 2>> queues;
  for (const Effect& effect : before) queues[effect.queue][0].push_back(&effect.value);
  for (const Effect& effect : after) queues[effect.queue][1].push_back(&effect.value);
  for (const auto& [queue, values] : queues) {
    const auto& [old_values, new_values] = values;
    if (old_values.size() != new_values.size()) {
      return absl::StrCat("the number of values through ", queue, " was ", old_values.size(),
                          " and is now ", new_values.size());
    }
    for (size_t i = 0; i < old_values.size(); ++i) {
      if (Difference found = describe_difference(absl::StrCat("value ", i, " of ", queue),
                                                 *old_values[i], *new_values[i], tolerance))
        return found;
    }
  }
  return std::nullopt;
}

std::string summarize(const Literal& value) {
  constexpr int64_t kShown = 24;
  const Shape& shape = value.shape();
  if (!shape.is_array() && !shape.is_tuple()) return shape.text_without_layout();
  std::string text = shape.is_tuple() ? "(" : shape.text_without_layout() + " ";
  if (shape.is_array() && shape.element_count() > 0 && shape.element_count() <= kShown) {
    append_literal(text, value);
    return text;
  }
  if (shape.is_array()) text += '{';
  const int64_t count = shape.is_tuple() ? shape.tuple_size() : shape.element_count();
  for (int64_t i = 0; i < std::min(count, kShown); ++i) {
    if (i > 0) text += ", ";
    if (shape.is_tuple()) {
      text += summarize(value.elements()[i]);
    } else {
      append_element(text, value, i);
    }
  }
  return text + (count > kShown ? ", ..." : "") + (shape.is_tuple() ? ")" : "}");
}

}  // namespace hlod
