#include "core/wearing/weight_sum.h"

#include <algorithm>

namespace sinew {

void WeightSum::add(int joint, double weight) {
  if (weight <= 0) return;
  const auto found = std::ranges::find(terms_, joint, &Term::first);
  (found != terms_.end() ? *found : terms_.emplace_back(joint, 0)).second += weight;
}

void WeightSum::add(const WeightSum& other, double factor) {
  for (const auto& [joint, weight] : other.terms_) add(joint, factor * weight);
}

void WeightSum::add(const Character& character, int point, double factor) {
  for (Eigen::Index row = 0; row < character.weights.rows(); ++row)
    add(character.influences(row, point), factor * character.weights(row, point));
}

double WeightSum::total() const {
  double sum = 0;
  for (const Term& term : terms_) sum += term.second;
  return sum;
}

double WeightSum::total_of(const std::vector<bool>& is_counted) const {
  double sum = 0;
  for (const auto& [joint, weight] : terms_) sum += is_counted[joint] ? weight : 0;
  return sum;
}

std::vector<WeightSum::Term> WeightSum::heaviest(int count) const {
  std::vector<Term> kept = terms_;
  std::ranges::sort(kept, {}, [](const Term& term) { return std::pair(-term.second, term.first); });
  double cut = 0;
  if (std::ssize(kept) > count) {
    if (kept[count].second < kept[0].second) cut = kept[count].second;
    kept.resize(count);
  }
  double sum = 0;
  for (Term& term : kept) sum += term.second -= cut;
  for (Term& term : kept) term.second /= sum;
  return kept;
}

}  // namespace sinew
