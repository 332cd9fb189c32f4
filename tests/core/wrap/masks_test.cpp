#include "tests/core/wrap/wrapped.h"
#include "tests/support/shapes.h"

namespace sinew::test::wrap_tests {
namespace {

TEST(Wrap, AMaskedPartOfTheSourceKeepsItsShape) {
  Geometry source = knobbed_sphere();
  const Geometry target = sphere(30);
  EXPECT_LT(greatest_radius(Wrapped(source, target).mesh), 1.005);

  const Geometry mask = faces_above(source, source, 0.75);
  EXPECT_NEAR(greatest_radius(Wrapped(source, target, {.source_mask = &mask}).mesh), 1.15, 0.02);

  std::vector<std::int32_t> groups(source.element_count());
  for (int face = 0; face < source.element_count(); ++face) {
    groups[face] = source.position(source.element(face)[0]).y() > 0.75 ? 1 : 0;
  }
  source.set_attribute({"group", Domain::kElement, 1, groups, {"body", "body knob"}});
  EXPECT_NEAR(greatest_radius(Wrapped(source, target, {.masked = {"knob"}}).mesh), 1.15, 0.02);
}

TEST(Wrap, AMaskedPartOfTheTargetDrawsNothing) {
  const Geometry target = knobbed_sphere(30);
  const Geometry mask = faces_above(target, target, 0.75);
  EXPECT_GT(greatest_radius(Wrapped(sphere(16), target).mesh), 1.13);
  // The gap is bridged from the facets at its rim, so they must be small.
  EXPECT_LT(greatest_radius(Wrapped(sphere(32), target, {.target_mask = &mask}).mesh), 1.01);
}

}  // namespace
}  // namespace sinew::test::wrap_tests
