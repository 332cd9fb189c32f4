#include "tests/support/messy_input.h"

#include <gtest/gtest.h>

#include "core/tail/obstacle.h"
#include "core/tail/tail.h"
#include "tests/support/tails.h"

namespace sinew::test::messy {
namespace {

tail::PosedTail posed_tail(const Geometry& feather, const Vec3& place, double lift,
                           const tail::Surroundings& surroundings) {
  const tail::Controls controls{.position = place + Vec3(0, 0.3, 0), .fan = 60, .lift = lift};
  Report report;
  return tail::Tail(&feather, {.count = 12})
      .pose([&](double) -> const tail::Controls& { return controls; }, 0, surroundings, report);
}

TEST(MessyInput, Feather) {
  expect_clean_results(odd_feather(2), gap_of_surfaces,
                       [](const Geometry& mesh, const Vec3& place) {
                         return posed_tail(mesh, place, 30, {}).feathers;
                       });
}

TEST(MessyInput, GroundAndRobeOfATail) {
  for (const double side : {1, -1}) {
    SCOPED_TRACE(side > 0 ? "the ground" : "the robe");
    const Geometry hills = grid(14, 14, [&](double u, double v) {
      return Vec3(2 * u - 1, 0.3 - side * (0.2 + 0.03 * std::sin(7 * u + 5 * v)), 0.5 - 2 * v);
    });
    expect_clean_results(hills, gap_in_order, [&](const Geometry& mesh, const Vec3& place) {
      const tail::Obstacle obstacle(mesh, side * Vec3::UnitY());
      tail::Surroundings surroundings;
      (side > 0 ? surroundings.ground : surroundings.robe) = &obstacle;
      return posed_tail(odd_feather(1), place, -35 * side, surroundings).feathers;
    });
  }
}

}  // namespace
}  // namespace sinew::test::messy
