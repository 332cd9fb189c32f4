#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(Similarity, IsRecoveredFromPoints) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    const Positions from = random_points(5, seed);
    const Positions to = random_similarity(seed + 100).apply(from);
    EXPECT_LT(largest_gap(fit_similarity(from, to).apply(from), to), 1e-12) << "seed " << seed;
  }
}

}  // namespace
}  // namespace sinew::test
