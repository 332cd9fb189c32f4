#include <gmock/gmock.h>

#include <random>

#include "core/implicit/expression/batch.h"
#include "core/implicit/expression/prune.h"
#include "core/implicit/shapes/shapes.h"
#include "tests/core/implicit/fields.h"
#include "tests/support/shapes.h"

namespace sinew::implicit::field_tests {
namespace {

void check_random_programs() {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](float low, float high) {
      return std::uniform_real_distribution<float>(low, high)(random);
    };
    Graph graph;
    std::array<std::vector<Graph::Id>, 2> terms = {
        {{0, 1, 2, graph.constant(between(-2, 2)), graph.constant(between(0, 1))},
         {graph.integer(3)}}};
    const auto pick = [&](bool integer) {
      return terms[integer][random() % terms[integer].size()];
    };
    const Graph::Id off_centre = graph.apply(Op::kSubtract, Graph::kX, terms[0][3]);
    terms[0].push_back(graph.apply(
        Op::kSubtract, graph.apply(Op::kLength, off_centre, Graph::kY, Graph::kZ), terms[0][4]));
    const auto scaled = [&](Graph::Id axis) {
      return graph.apply(Op::kMultiply, graph.offset(axis, between(-2, 2)), terms[0][3 + axis % 2]);
    };
    terms[0].push_back(graph.apply(Op::kSubtract, scaled(Graph::kY), scaled(Graph::kZ)));
    for (int step = 0; step < 12; ++step) {
      const auto op = static_cast<Op>(std::uniform_int_distribution(
          static_cast<int>(Op::kNegate), static_cast<int>(Op::kBlendWeight))(random));
      const Graph::Id third =
          op == Op::kSelect ? graph.apply(Op::kLess, pick(false), pick(false)) : pick(false);
      terms[gives_integer(op)].push_back(
          graph.apply(op, pick(takes_integers(op)), pick(takes_integers(op)), third));
    }
    const Tape tape = graph.tape({terms[0].back()});
    Cell cell;
    Batch whole(tape);
    for (int axis = 0; axis < 3; ++axis) {
      const float low = between(-3, 3);
      const float high = low + between(0.01F, 1);
      cell[axis] = {low, high};
      for (float& value : whole.position[axis]) value = between(low, high);
    }
    Pruner pruner;
    const Interval bound = pruner.bound(tape, cell);
    Batch pruned(pruner.pruned());
    pruned.position = whole.position;
    whole.run();
    pruned.run();
    for (int lane = 0; lane < Batch::kLanes; ++lane) {
      const float value = whole.value(0)[lane];
      ASSERT_TRUE(std::isnan(value) ? bound.may_be_nan : bound.holds(value)) << "seed " << seed;
      ASSERT_THAT(pruned.value(0)[lane], testing::NanSensitiveFloatEq(value)) << "seed " << seed;
    }
  }
}

TEST(Intervals, HoldEverySampleOfRandomProgramsAndPruneNothingThatMatters) {
  test::for_each_simd_target(check_random_programs);
}

TEST(Intervals, DropFarShapesOfAChainAndChangeNoBit) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Positions centres = test::random_points(60, seed);
    Shapes shapes;
    for (int k = 0; k < centres.cols(); ++k) {
      shapes.push_back({std::to_string(k), Sphere{0.15}, centres.col(k)});
      shapes.back().blend = 0.05 * ((k + seed) % 5);
      if (k % 16 == 9 && seed % 2 == 0) shapes.back().operation = Operation::kSubtract;
    }
    const Field field = field_of(shapes);
    const Tape tape = field.graph.tape({field.whole.distance});
    const Vec3 middle = centres.col(59 - seed % 30) + Vec3(0.15, 0, 0) - field.origin;
    const Positions places = (0.04 * test::random_points(Batch::kLanes, seed)).colwise() + middle;
    Batch whole(tape);
    Cell cell;
    for (int axis = 0; axis < 3; ++axis) {
      std::ranges::copy(places.row(axis).cast<float>().eval(), whole.position[axis].begin());
      cell[axis] = {std::ranges::min(whole.position[axis]), std::ranges::max(whole.position[axis])};
    }
    Pruner pruner;
    pruner.bound(tape, cell);
    EXPECT_LT(pruner.pruned().code.size(), tape.code.size() / 2) << "seed " << seed;
    Batch pruned(pruner.pruned());
    pruned.position = whole.position;
    whole.run_with_slopes();
    pruned.run_with_slopes();
    ASSERT_EQ(pruned.value(0), whole.value(0)) << "seed " << seed;
    ASSERT_EQ(pruned.slope(0, 1), whole.slope(0, 1)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace sinew::implicit::field_tests
