#pragma once

#include <utility>
#include <vector>

#include "core/geometry/character.h"

namespace sinew {

/// A blend of skin weights.
class WeightSum {
 public:
  using Term = std::pair<int, double>;  ///< A joint and its weight.

  void add(int joint, double weight);
  void add(const WeightSum& other, double factor);
  /// The weights of one of the character's points.
  void add(const Character& character, int point, double factor);

  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] double total() const;
  /// The weight of the joints that are marked.
  [[nodiscard]] double total_of(const std::vector<bool>& is_counted) const;

  /// At most `count` terms, heaviest first, which sum to 1. Each loses the weight of the first that
  /// is left out, so that the result does not jump where two joints change places.
  [[nodiscard]] std::vector<Term> heaviest(int count) const;

 private:
  std::vector<Term> terms_;
};

}  // namespace sinew
