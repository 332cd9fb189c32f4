#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/remedy.h"

namespace sinew {

/// A measure of a result's quality.
struct Figure {
  std::string name;
  double value = 0;
  std::optional<double> limit;  ///< The most that a good result has, if there is a most.
  std::string advice;           ///< What a value over the limit means, and what to try.

  [[nodiscard]] bool is_within_limit() const { return !limit || value <= *limit; }
};

/// What a solver has to say beside its result.
struct Report {
  std::vector<Figure> figures;
  std::vector<std::string> warnings;
  std::map<std::string, Remedy> remedies;  ///< By the text of the warning or the advice.
};

}  // namespace sinew
