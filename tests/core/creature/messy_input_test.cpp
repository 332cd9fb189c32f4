#include "tests/support/messy_input.h"

#include <gtest/gtest.h>

#include "core/creature/muscles.h"
#include "core/creature/skin.h"
#include "core/geometry/point_values.h"
#include "tests/support/spoilers.h"

namespace sinew::test::messy {
namespace {

/// Painted to be held at the bottom and to slide at the top, while what is beneath swells.
Geometry bulged(const Geometry& skin, const Geometry& beneath, const Vec3& place) {
  Geometry maps = skin;
  const Eigen::RowVectorXd heights = skin.positions().row(1).array() - place.y();
  maps.set_attribute(point_attribute("bound", (heights.array() < -0.7).matrix()));
  maps.set_attribute(point_attribute("slide", (heights.array().tanh() * 0.4 + 0.5).matrix()));
  const Geometry swollen = mapped(beneath, [&](const Vec3& p) -> Vec3 {
    return p + 0.25 * std::tanh((p - place).x()) * Vec3::UnitX();
  });
  Report report;
  return Skin(skin, maps, {{&beneath}}, nullptr, {})
      .solve({.driven = curled(skin, place).positions(),
              .beneath = {curled(swollen, place).positions()}},
             report);
}

TEST(MessyInput, PaintedSkin) {
  expect_clean_results(egg(14), gap_of_twins, [](const Geometry& mesh, const Vec3& place) {
    return bulged(mesh, moved(egg(12, 0.9), place), place);
  });
}

TEST(MessyInput, BeneathTheSkin) {
  expect_clean_results(egg(12, 0.9), gap_in_order, [](const Geometry& mesh, const Vec3& place) {
    return bulged(moved(egg(14), place), mesh, place);
  });
}

TEST(MessyInput, AnatomyAndColliderOfMuscles) {
  expect_clean_results(egg(14), gap_in_order, [](const Geometry& mesh, const Vec3& place) {
    std::vector<Muscle> muscles;
    for (int k = 0; k < 12; ++k) {
      const Vec3 out(0.8 * std::cos(k), 0, 0.6 * std::sin(k));
      muscles.push_back({std::to_string(k),
                         {{place + 0.7 * out - 0.7 * Vec3::UnitY()},
                          {place + 1.1 * out},
                          {place + 0.9 * out + 0.6 * Vec3::UnitY()}}});
    }
    const Geometry posed = curled(mesh, place);
    Report report;
    return muscle_mesh(Muscles(muscles).pose(
        mesh_motion(muscles, mesh, [&](double) -> const Geometry& { return posed; }),
        {.colliders = {&posed}}, report));
  });
}

}  // namespace
}  // namespace sinew::test::messy
