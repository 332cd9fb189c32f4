#include "core/implicit/expression/graph.h"

#include <gmock/gmock.h>

#include <numeric>

#include "core/implicit/expression/batch.h"
#include "tests/support/shapes.h"

namespace sinew::implicit::field_tests {
namespace {

using testing::ElementsAre;

TEST(Graph, CollapsesAMovingTransformIntoOneStepWithItsSlopes) {
  // (2 + 3t) (x - 1 - 5t) - (z + 0.5) / 4 + 7
  Graph graph;
  const Graph::Id along =
      graph.apply(Op::kMultiply, graph.constant(2, 3), graph.offset(Graph::kX, 1, 5));
  const Graph::Id across =
      graph.apply(Op::kMultiply, graph.offset(Graph::kZ, -0.5), graph.constant(0.25));
  const Tape tape = graph.tape(
      {graph.apply(Op::kAdd, graph.apply(Op::kSubtract, along, across), graph.constant(7))});
  EXPECT_EQ(tape.code.size(), 1);
  test::for_each_simd_target([&] {
    Batch batch(tape);
    auto& [x, y, z] = batch.position;
    std::iota(x.begin(), x.end(), -60);
    std::iota(z.rbegin(), z.rend(), 3);
    batch.run_with_slopes();
    for (int lane = 0; lane < Batch::kLanes; ++lane) {
      ASSERT_EQ(batch.value(0)[lane], 2 * (x[lane] - 1) - (z[lane] + 0.5) / 4 + 7);
      const auto slope = [&](int axis) { return batch.slope(0, axis)[lane]; };
      ASSERT_THAT((std::array{slope(0), slope(1), slope(2), slope(3)}),
                  ElementsAre(2, 0, -0.25, 3 * (x[lane] - 1) - 10));
    }
  });
}

}  // namespace
}  // namespace sinew::implicit::field_tests
