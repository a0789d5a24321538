#include "ir/eval/validation/scaling.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "ir/eval/indexing.h"

namespace hlod::eval {
namespace {

constexpr double kSmallArray = 192;
constexpr size_t kMostCandidates = 32;

int64_t nearest_multiple(int64_t number, int64_t unit) {
  return (number + (number < 0 ? -unit : unit) / 2) / unit;
}

Ints prime_factors(int64_t n) {
  constexpr int64_t kLargestTried = 1000;
  Ints factors;
  for (int64_t factor = 2; factor <= std::min(n, kLargestTried); ++factor) {
    if (n % factor == 0) factors.push_back(factor);
    while (n % factor == 0) n /= factor;
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

}  // namespace

Scaling::Scaling(const Module& module, SizeRelations& relations, bool with_remainders)
    : relations_(relations), scales_(relations.sizes.size()) {
  const auto scale = [&](int64_t dimension) -> Scale& { return scales_[scale_of_[dimension]]; };
  for (int64_t d = 0; d < std::ssize(relations.sizes); ++d) {
    scale_of_.push_back(relations.representative(d));
    scale(d).numbers.push_back(relations.sizes[d]);
  }
  for (const auto& [id, key, position, dimension] : relations.attribute_numbers)
    scale(dimension).numbers.push_back(module[id].attributes.ints(key)[position]);
  for (const auto& start : relations.start_indices)
    scale(start.dimension).numbers.push_back(start.value);
  for (const int64_t d : relations.exact) scale(d).exact_numbers.push_back(relations.sizes[d]);
  for (const int64_t d : relations.pinned) scale(d).is_final = true;
  for (const auto& [left, right] : relations.products) {
    for (const int64_t d : joined({left, right})) scale(d).is_in_product = true;
  }
  for (Scale& each : scales_) {
    if (!each.is_final && !each.numbers.empty()) choose_unit(each, with_remainders);
  }
}

// Takes the unit that lets the largest number become the smallest.
void Scaling::choose_unit(Scale& scale, bool with_remainders) {
  Ints& numbers = scale.numbers;
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  const int64_t largest = numbers.back();
  scale.is_final = largest <= 2 || numbers.front() < -largest;
  if (scale.is_final) return;
  int64_t divisor = 0;
  for (const int64_t number : numbers) divisor = std::gcd(divisor, number);
  Ints candidates = {divisor};
  for (size_t i = 0; with_remainders && i < std::min(numbers.size(), kMostCandidates); ++i) {
    for (int64_t parts = 1; parts <= 8; ++parts) {
      const int64_t number = numbers[numbers.size() - 1 - i];
      if (number > 0 && number % parts == 0) candidates.push_back(number / parts);
    }
  }
  int64_t best = largest;
  for (const int64_t unit : candidates) {
    if (std::ranges::any_of(scale.exact_numbers, [&](int64_t n) { return n % unit != 0; }))
      continue;
    int64_t remainder = 0;
    for (const int64_t number : numbers)
      remainder = std::max(remainder, std::abs(number - nearest_multiple(number, unit) * unit));
    const int64_t multiple = nearest_multiple(largest, unit);
    // A dimension of one would hide a wrong order, so two is the least.
    const int64_t least = std::max<int64_t>(2 * remainder + 1, multiple > 1 ? 1 : 2);
    if (3 * remainder >= unit || multiple * least >= best) continue;
    best = multiple * least;
    scale.old_unit = scale.unit = unit;
    scale.least_unit = least;
  }
}

int64_t Scaling::scaled(int64_t dimension, int64_t number) const {
  const Scale& scale = scales_[scale_of_[dimension]];
  if (scale.unit == scale.old_unit) return number;
  return number - nearest_multiple(number, scale.old_unit) * (scale.old_unit - scale.unit);
}

bool Scaling::reduce(std::span<const Ints> arrays) {
  bool changed = false;
  for (const Ints& array : arrays) {
    while (true) {
      double elements = 1;
      int64_t longest = -1;
      for (const int64_t d : array) {
        elements *= static_cast<double>(size(d));
        if (!scales_[scale_of_[d]].is_final && (longest < 0 || size(d) > size(longest)))
          longest = d;
      }
      if (elements <= kSmallArray || longest < 0) break;
      const bool is_smaller = make_smaller(scale_of_[longest]);
      scales_[scale_of_[longest]].is_final = !is_smaller;
      changed |= is_smaller;
    }
  }
  return changed;
}

bool Scaling::can_divide(int64_t scale, int64_t factor) const {
  const Scale& it = scales_[scale];
  return !it.is_final && it.unit % factor == 0 && it.unit / factor >= it.least_unit;
}

bool Scaling::make_smaller(int64_t scale) {
  Scale& it = scales_[scale];
  if (!it.is_in_product) {
    if (it.unit <= it.least_unit) return false;
    it.unit = std::max(it.least_unit, it.unit / 2);
    return true;
  }
  for (const int64_t factor : prime_factors(it.unit)) {
    Ints chosen = {scale};
    int attempts = 256;
    if (!can_divide(scale, factor) || !balance_products(chosen, factor, attempts)) continue;
    for (const int64_t each : chosen) scales_[each].unit /= factor;
    return true;
  }
  return false;
}

// Adds to the scales that are to be divided, until both sides of each product lose the same.
bool Scaling::balance_products(Ints& chosen, int64_t factor, int& attempts) const {
  const auto is_chosen = [&](int64_t d) { return std::ranges::count(chosen, scale_of_[d]) > 0; };
  for (const auto& [left, right] : relations_.products) {
    const auto excess =
        std::ranges::count_if(left, is_chosen) - std::ranges::count_if(right, is_chosen);
    if (excess == 0) continue;
    Ints candidates = excess > 0 ? right : left;
    std::ranges::stable_sort(candidates, {}, [&](int64_t d) { return -size(d); });
    for (const int64_t d : candidates) {
      if (is_chosen(d) || !can_divide(scale_of_[d], factor) || --attempts < 0) continue;
      chosen.push_back(scale_of_[d]);
      if (balance_products(chosen, factor, attempts)) return true;
      chosen.pop_back();
    }
    return false;
  }
  return true;
}

}  // namespace hlod::eval
