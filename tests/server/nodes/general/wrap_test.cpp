#include <gtest/gtest.h>

#include "client/examples/bust.h"
#include "core/geometry/point_values.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

TEST(WrapNode, BringsLengthsAndVelocitiesIntoTheTargetsUnitsAndAxes) {
  Geometry source = examples::bust({{1, 1, 1}, 1, 1, 30, 24});
  const Mat3 turn = Axes{Vec3::UnitZ(), -Vec3::UnitY()}.rotation();
  Geometry target = mapped(source, Similarity{turn, 100});
  target.axes = {Vec3::UnitZ(), -Vec3::UnitY()};
  target.set_attribute(constant_attribute("meters_per_unit", 0.01));
  source.set_attribute(constant_attribute("meters_per_unit", 1));
  source.set_attribute(constant_attribute("thickness", 0.5));
  source.set_attribute({"velocity", Domain::kConstant, 3, std::vector{0.0F, 1.0F, 0.0F}});
  client::Rig rig;
  v1::Wrap& wrap = *rig.node("wrap").mutable_wrap();
  *wrap.mutable_source() = rig.upload("source", source);
  *wrap.mutable_target() = rig.upload("target", target);
  wrap.set_mode(v1::Wrap::MODE_AFFINE);
  rig.add_output("mesh", input("wrap"));
  const Geometry result = Service().client.solve(rig).geometry("mesh");
  EXPECT_EQ(constant_value(result, "thickness"), 50);
  EXPECT_EQ(constant_value(result, "meters_per_unit"), 0.01F);
  EXPECT_LT(largest_gap(point_values(result, "velocity", 3, Domain::kConstant).cast<double>(),
                        Positions(Vec3(0, 0, 100))),
            0.5);
}

}  // namespace
}  // namespace sinew::test
